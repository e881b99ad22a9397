-- flags: --max-instructions 20000
-- No protected call, handler or coroutine outlives the instruction budget.
print("started")
-- expect: started
print(coroutine.resume(coroutine.create(function()
  print(xpcall(function() while true do end end, print))
end)))
-- expect error: instruction budget exhausted
