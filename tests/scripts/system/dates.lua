-- Dates are formatted, and out-of-range fields are normalised.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

print(os.date("!%Y-%m-%d %H:%M:%S %j %a %b %%", 951827696))
-- expect: 2000-02-29 12:34:56 060 Tue Feb %
local parts = os.date("!*t", 86400)
print(parts.year, parts.month, parts.day, parts.hour, parts.wday, parts.yday, parts.isdst)
-- expect: 1970	1	2	0	6	2	false
local date = { year = 2023, month = 14, day = 0 }
print(os.difftime(os.time { year = 2024, month = 2, day = 1 }, os.time(date)), date.year, date.month, date.day)
-- expect: 86400.0	2024	1	31
print(math.type(os.time()), math.type(os.clock()))
-- expect: integer	float
try "os.time { year = 2000 }"
-- expect: test:1: field 'month' missing in date table
try "os.date('%Q')"
-- expect: test:1: bad argument #1 to 'date' (invalid conversion specifier '%Q')
