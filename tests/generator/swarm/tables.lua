-- The features that concern tables (see common.lua for the conventions).

-- How each metamethod is defined, and the statements that may call it.
local EVENTS = {
  { "__index", "function(_, key) $effect return key ~= 'w' and $item or nil end", "$seen = $record.$name", "$seen = $record[$small]" },
  { "__newindex", "function(t, key, value) $effect rawset(t, key, value) end", "$record.$name = $value", "$record[$small] = $value" },
  { "__add", "function(t) $effect return $test and t or $item end", "$seen = $record + $record", "$seen = $number + $record" },
  { "__unm", "function(t) $effect return rawget(t, 'x') end", "$seen = -$record" },
  { "__band", "function(_, other) $effect return other end", "$seen = $record & $integer_leaf" },
  -- Two operands only: with more, Lua 5.4.4 reads freed memory if the metamethod grows the stack.
  { "__concat", "function(_, other) $effect return other end", "$seen = $record .. $string_leaf", "$seen = $string_leaf .. $record" },
  { "__len", "function() $effect return $integer end", "open = open * 3 + #$record" },
  { "__call", "function(_, ...) $effect return ... end", "$seen, $seen = $record($value, $value)", "$seen = $record()" },
  { "__eq", "function(t, u) $effect return rawget(t, 'x') == rawget(u, 'x') end", "$seen = $record == $record",
    "if $record ~= $record then sum = sum + 1 end" },
  -- Without __le, `<=` asks __lt the opposite question.
  { "__lt", "function(t, u) $effect return rawequal(t, u) or $test end", "$seen = $record < $record", "$seen = $record <= $record",
    "if $record >= $number then sum = sum + 1 end", "if not ($record <= $record) then sum = sum * 3 end" },
}

local function metamethod_rules(writer)
  local rules = {
    definitions = {}, statement = {}, surprise = { "First.__le = function() return $test end" },
    new_record = { { 30, "setmetatable($plain_record, $new_metatable)" } },
  }
  for _ = 1, writer:random(1, 2) do
    local event = writer:pick(EVENTS)
    local name, handler = event[1], event[2]
    table.insert(rules.definitions, ("First.%s = %s"):format(name, handler))
    table.insert(rules.definitions, ("Second.%s = %s"):format(name, writer:pick { handler, "First." .. name }))
    table.insert(rules.surprise, { 2, ("$metatable.%s = %s"):format(name, writer:pick { handler, handler, "nil" }) })
    table.insert(rules.statement, ("$metatable.%s = $metatable.%s"):format(name, name))
    for index = 3, #event do table.insert(rules.statement, { 8 // (#event - 2), event[index] }) end
  end
  return rules
end

-- What a compiler may remember of a table: how to make sure of it, how to read it, and the writes,
-- perhaps through another name, that make it untrue.
local FACTS = {
  { "", "$record.id", "$record.id = $integer", "$record[id_key] = $integer", "rawset($record, 'id', $integer)",
    "rawset($record, id_key, $integer)", "set_id($record)", "pcall(set_id, $record)" },
  { "", "$record[id_key]", "$record.id = $integer", "$record[id_key] = $integer", "$record.$name = $item", "$record[true] = $item",
    "$record['k' .. $integer_leaf % 7] = 1" },
  { "@list[1] = @list[1] or 1", "@list[1]", "$list[1] = $integer", "$list[math.min(reached, 1)] = $integer",
    "rawset($list, 1, $integer)", "table.insert(@list, 1, $integer) table.remove(@list)", "table.move({ $integer }, 1, 1, 1, $list)" },
  { "", "#$list", "if #@list < 20 then @list[#@list + 1] = 1 end", "table.remove($list)", "rawset(@list, #@list % 9 + 1, 1)" },
  { "", "getmetatable($record) == First", "setmetatable($record, $metatable)", "setmetatable($record, nil)" },
  { "$metatable.__index = nil setmetatable(@record, $metatable)", "@record.absent", "$metatable.__index = { absent = 1 }",
    "rawset($metatable, '__index', { absent = 2 })", "$metatable[index_key] = { absent = 3 }" },
  { "local own = getmetatable(setmetatable(@record, roomy()))", "@record[999]",
    "rawset(own, late_keys[reached], type)", "own[late_keys[reached]] = type" },
  { "local own = 0 local function get() return own end", "get()", "own = $integer", "for _ = 1, 2 do own = own + get() + 1 end" },
  { "", "up_i", "up_i = $integer", "bump()", "pcall(bump)", "apart(bump)" },
}

local function reread(writer)
  local fact = writer:pick(FACTS)
  local prepare, read = writer:expand(fact[1] .. "|" .. fact[2]):match("(.*)|(.*)")
  local write = writer:expand(fact[writer:random(3, #fact)])
  return ("do %s local before = %s %s %s, %s = before, %s end"):format(prepare, read, write, writer:rule("seen"),
    writer:rule("seen"), read)
end

return {
  {
    name = "rereading",
    weight = 3,
    rules = {
      set_up = {
        -- Assigned, so that they are not taken for constants.
        "local id_key, index_key id_key, index_key = 'id', '__index'",
        "local function set_id(target) target.id = reached end",
        -- A change with no new branch, which would be an exit.
        "local late_keys = {} for pass = 1, 50 do late_keys[pass] = pass > $late and '__index' or 'other' end",
        "local function bump() up_i = up_i + 1 end",
      },
      statement = { { 12, reread } },
    },
  },
  {
    name = "fields",
    weight = 11,
    rules = {
      statement = { { 7, "$table.$name = $item" }, { 7, "$seen = $table.$name" }, { 5, "$field_operation" } },
      field_operation = {
        thinned = true,
        { 2, "$table.$name = nil" }, "$table.$name = $value", "sum = sum * 3 + ($record.$name and 1 or 2)",
        "do local @new = $record.$name $record.$name = @new end", "if $record.$name == nil then $record.$name = $item end",
        "do local @new = $record.id if math.type(@new) then $record.id = @new + 1 end end",
        "do local @new = $record.$name if type(@new) == 'table' then $seen = @new.id @new.$name = $item end end",
      },
      surprise = { "$record.$name = $value", "pad($record)" },
    },
  },
  {
    name = "computed keys",
    weight = 2,
    rules = {
      statement = {
        { 4, "$record[$key] = $value" }, { 4, "$seen = $record[$key]" }, "$record[$key] = nil", "$seen = $record.$name",
        "$record.$name = $item", "open = open * 3 + rawlen($record)",
        "do local @new = $key $seen = $record[@new] $record[$key] = $value $record[@new] = $item $seen = $record[@new] end",
      },
      key = {
        thinned = true,
        { 3, "$string_leaf" }, { 2, "$integer_leaf % 4" }, "$small", "$integer_leaf % 3 + 1.0", "$integer_leaf % 3 * 1000",
        "$small.5", "'k' .. $integer_leaf % 3", "$record", "true", "$callee", "('long'):rep(12)",
        "($test and $string_leaf or $small)",
      },
    },
  },
  {
    name = "raw access",
    rules = {
      statement = {
        { 3, "rawset($table, '$name', $value)" }, { 2, "$seen = rawget($table, '$name')" }, "rawset($record, $string_leaf, $value)",
        "rawset($record, $integer_leaf % 4, $value)", "$seen = rawget($table, $integer_leaf % 4)", { 2, "$seen = $table.$name" },
        "rawset(@list, rawlen(@list) % 8 + 1, $item)", "$seen = rawlen($list)", "$seen = $table[$integer_leaf % 4]",
        "rawset($metatable, '__index', $test and First or nil)",
      },
    },
  },
  {
    name = "append and remove",
    weight = 2,
    rules = {
      statement = { { 3, "if #@list < 9 then @list[#@list + 1] = $item end" }, { 4, "$seen = $list_read" }, { 5, "$list_write" } },
      list_read = { thinned = true, { 2, "#$list" }, "@list[#@list]", "$list[1]", "$list[$small]", "$list[$integer_leaf % 4]" },
      list_write = {
        thinned = true,
        { 2, "@list[#@list] = nil" }, "@list[#@list % 8 + 1] = $item", "$list[1] = $item",
        "@list[$integer_leaf % (#@list % 8 + 1) + 1] = $item", "if #@list > 1 then @list[2] = $item end",
        "for index = #@list, 2, -1 do @list[index] = nil end",
        "for index = 1, math.min(#@list, #@list2) do @list[index] = @list2[1] $seen = @list2[index] end",
        "do local @new = #@list % 8 @list[@new + 1] = $item @list[@new + 2] = $item $seen = $list[@new + 1] end",
      },
      surprise = { "setmetatable($list, counting_metatable())", "$list[1] = 0.5", "$list[1000] = nil", "pad($list)" },
    },
  },
  {
    name = "holes",
    rules = {
      statement = {
        { 4, "$record[$position] = $item" }, { 3, "$record[$position] = nil" }, { 4, "$seen = $record[$position]" },
        { 2, "open = open * 3 + rawlen($record)" }, "for index = $position, 1, -1 do $record[index] = $value end",
      },
      position = { thinned = true, "1", "2", "3", "4", "$integer_leaf % 6", "$integer_leaf % 3 + 1" },
      plain_record = { { 3, "{ 1, 2, 3, id = 1 }" }, "{ 1, nil, 3 }" },
    },
  },
  {
    name = "item types",
    weight = 3,
    rules = {
      -- Arrays of one type, under names that sometimes hold the same one.
      set_up = {
        "local function filled(first, item) local t = {} for index = first, 6 do t[index] = item end return t end",
        "local array1, array2 = filled($first_index, $typed_item), filled($first_index, $typed_item)",
        "local array3 = { array1, array2, array1, array2, array1, array2 }",
      },
      array = { { 3, "array1" }, { 2, "array2" }, "array3" },
      first_index = { "0", "1" },
      typed_item = { thinned = true, { 2, "$small" }, { 2, "$small.5" }, "true", "false", "First", "'x'" },
      place = { thinned = true, "0", "1", "2", { 2, "$integer_leaf % 6 + 1" }, "$integer_leaf % 7" },
      statement = { { 5, "$seen = $array[$place]" }, { 8, "$item_change" } },
      item_change = {
        thinned = true,
        { 3, "$array[$place] = $typed_item" }, { 2, "$array[$place] = $array[2]" }, "$array[$place] = $sometimes_other",
        "do local before = $array[2] $array[$place] = $typed_item $seen, $seen = before, $array[2] end",
        "for index = $first_index, 6 do $array[index] = $typed_item $seen = $array[3] end",
        "for index = 6, 1, -1 do $array[index] = $array[index - 1] end",
        "for key, value in pairs(array1) do sum = sum + weigh(key) * weigh(value) array1[key] = $typed_item end",
        "$array[6] = nil $seen = $array[6] $array[6] = $typed_item", "table.move($array, $first_index, 3, 2, $array)",
        "array1, array2 = array2, array1", "array2 = filled($first_index, $typed_item)",
        "do local @new = { $array[1], $typed_item } @new[$integer_leaf % 3] = $typed_item $seen, $seen = @new[0], @new[1] end",
      },
      sometimes_other = { "reached > $late and $typed_item or $typed_item", "reached ~= $late and $typed_item or nil" },
      surprise = {
        { 3, "$array[$place] = $any_constant" }, "array2 = array1", "setmetatable($array, { __index = { [0] = 8, 9, 9 } })",
      },
    },
  },
  {
    name = "table library",
    rules = {
      statement = { { 9, "$table_call" }, { 2, "$seen = #$list" }, { 3, "$seen = $list[$integer_leaf % 3 + 1]" } },
      table_call = {
        thinned = true,
        { 3, "if #@list < 9 then table.insert(@list, $item) end" }, "if #@list < 9 then table.insert(@list, 1, $item) end",
        { 3, "$seen = table.remove($list)" }, "$seen = table.remove($list, 1)",
        "if are_integers(@list) then table.sort(@list) end",
        "if are_integers(@list) then table.sort(@list, function(p, q) return p > q end) end",
        "table.move(@list, 1, math.min(#@list, 3), 1, $list)", "table.move(@list, 1, math.min(#@list, 4), 2)",
        "$seen, $seen = table.unpack($list)", "if are_integers(@list) then $seen = table.concat(@list, ',') end",
        "@list = { table.unpack($list) }",
      },
      surprise = { "setmetatable($list, counting_metatable())" },
    },
  },
  {
    name = "iteration",
    rules = {
      statement = { { 8, "$traversal" }, { 2, "$table.$name = $value" }, "@list[#@list % 8 + 1] = $item" },
      traversal = {
        thinned = true,
        "for key, value in pairs($table) do sum = sum + weigh(key) * weigh(value) open = open * 3 + weigh(key) end",
        "for _ in next, $table do sum = sum + 1 end",
        "for key, value in pairs(@record) do if math.type(value) then @record[key] = $test and value + 1 or nil end end",
        "for key in pairs($record) do sum = sum + weigh(rawget($record, key)) end",
        "for index, item in ipairs($table) do $seen = item if index > 2 then break end $block end",
        "for index, item in ipairs($list) do sum = sum * 3 + weigh(item) if index == 2 then @list[#@list] = nil end end",
        "for index in up_to, 2, 0 do $seen = $table[index] $block end",
        "$seen = next($table) == nil", "open = open * 3 + weigh((next($table)))",
      },
    },
  },
  {
    name = "changing metatables",
    weight = 2,
    rules = {
      set_up = { "First.__index = First", "Second.__index = $parent" },
      new_record = { { 2, "setmetatable($plain_record, $new_metatable)" } },
      new_metatable = { "{ __index = First }" },
      parent = { "First", "Second", "{ x = 5, w = 6 }", "function(_, key) return key end" },
      statement = { { 6, "$metatable_change" }, { 5, "$seen = $record.$name" }, { 2, "$record.$name = $value" } },
      metatable_change = {
        thinned = true,
        { 3, "setmetatable($record, $metatable)" }, "setmetatable($record, nil)", "setmetatable($record, { __index = $parent })",
        { 2, "$metatable.__index = $test and $parent or nil" }, "$metatable.__index = $parent", "$metatable.$name = $value",
        "$metatable.__newindex = $test and Second or nil", "$metatable.__newindex = function() sum = sum + 1 end",
        "$metatable[$test and '__index' or 'x'] = First", "$seen = getmetatable($record) == $metatable",
        "do local @new = getmetatable($record) if @new then @new.__index = $parent end end",
      },
      surprise = { { 3, "$metatable_change" }, "setmetatable(Second, { __index = { w = 1 } })", "pad($metatable)", "First.x = nil" },
    },
  },
  { name = "metamethods", weight = 2, make_rules = metamethod_rules },
  {
    name = "globals",
    rules = {
      new_record = { "_ENV" },
      statement = {
        { 3, "$name = $value" }, { 3, "$seen = $name" }, { 2, "$record.$name = $value" }, { 2, "$seen = $record.$name" },
        "_ENV[$string_leaf] = $value", "rawset(_ENV, '$name', $value)", "global_i = $integer", "$seen = global_i",
        "do local _ENV = $record $name = $small $seen = $name end",
      },
      surprise = { "$name = $value", "setmetatable(_ENV, { __index = First })", "type = function() return 'table' end" },
    },
  },
  {
    name = "temporaries",
    weight = 2,
    rules = {
      statement = {
        { 8, "$temporary" },
        { 3, function(writer)
          local value = writer:rule("temporary_record")
          return ("local %s = %s"):format(writer:declare(writer:fresh("t"), "record"), value)
        end },
        "$seen = $record.$name", "$record.$name = $value",
      },
      temporary_record = { "{}", "{ x = $value, y = $value }", "{ $item, id = $record }", "setmetatable({ x = $value }, $metatable)" },
      temporary = {
        thinned = true,
        "do local @new = $temporary_record $block $seen = @new.x end",
        "do local @new = $temporary_record $block if $test then $seen = @new end end",
        "do local @new = { x = $value } local @new2 = { x = @new, y = @new } $block @new2.x.x = $value $seen = @new2.y.x end",
        "do local @new = { $item } for _ = 1, 3 do @new = { @new, @new } end if $test then $seen = @new[1] == @new[2] end end",
        "do local @new = { $item } @new = { @new, @new } @new = { @new, @new } if $test then @new[1][1][1] = 0 $seen = @new[2][2] end end",
        "do local @new = {} @new.x = @new $block if $test then $seen = @new.x == @new end end",
        "do local @new, @new2 = { x = 1 }, { x = 2 } local @new3 = $test and @new or @new2 @new3.x = $item $seen, $seen = @new.x, @new2.x end",
        "do local @new = { x = $value } if $test then @new.y = $item end $seen = @new.y end",
        "do local @new = { x = 1 } $record.$name = @new @new.x = $item end",
        "do local @new = { $item, $item } @new[#@new + 1] = $item @new[1] = $item $seen, $seen = #@new, @new[$integer_leaf % 4] end",
        "do local @new = { x = $value } local function get() return @new.x end @new.x = $value $block $seen = get() end",
      },
    },
  },
  {
    name = "weak tables",
    rules = {
      set_up = {
        "local weak_values, weak_keys = setmetatable({}, { __mode = 'v' }), setmetatable({}, { __mode = 'k' })",
        "local function churn() if reached % 8 == 7 then provoke_collection() end for _ = 1, 3 do up_v = {} end return 1 end",
        "local churner = setmetatable({}, { __add = churn, __index = churn, __newindex = churn, __lt = churn, __len = churn,"
          .. " __concat = churn, __call = churn, __eq = churn })",
      },
      -- What is in scope must survive, though nothing else refers to it and it is never read again.
      statement = {
        { 3, "do local @new, @new2 = $collectable, {} weak_values[@new2] = @new $collect $seen = weak_values[@new2] ~= nil end" },
        { 3, "do local @new = $collectable weak_values.one = @new $collect $seen = weak_values.one ~= nil end" },
        "do local @new = {} weak_keys[@new] = { id = $integer } $collect $seen = weak_keys[@new] end",
        { 2, "do $table.$name = { id = $integer } $collect end" },
      },
      collectable = { "{}", "{ id = $integer }", "function() return sum end" },
      collect = {
        thinned = true,
        "churn()", "local _ = churner + 1", "local _ = churner.x", "churner.x = 1", "local _ = churner < churner",
        "local _ = #churner", "local _ = churner .. 'x'", "churner()", "local _ = churner == up_a", "pcall(churn)",
      },
    },
  },
}
