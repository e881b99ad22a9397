-- flags: --max-memory 8M
-- Garbage does not count against the memory budget, and exhausting it cannot be caught.
for _ = 1, 20 do local _ = ("x"):rep(1 << 20) end
print("garbage is free")
-- expect: garbage is free
print(pcall(string.rep, "x", 1e12))
-- expect error: memory budget exhausted
