local check = require "check"
local equal, returns, fails = check.equal, check.returns, check.fails

local start = os.clock()
equal(math.type(start), "float")
repeat until os.clock() > start

returns(function() return os.difftime(5, 7) end, -2.0)
fails("bad argument #2 to 'os.difftime' (number expected, got no value)", os.difftime, 1)

returns(function() return os.date("!%F %T %j\0%%", 951782400), os.date("!", 0) end, "2000-02-29 00:00:00 060\0%", "")
returns(function() return os.date("!%c", 0) end, "Thu Jan  1 00:00:00 1970")
local date = os.date("!*t", 951786123)
returns(function() return date.year, date.month, date.day, date.hour, date.min, date.sec end, 2000, 2, 29, 1, 2, 3)
returns(function() return date.wday, date.yday, date.isdst end, 3, 60, false)
fails("bad argument #1 to 'os.date' (invalid conversion specifier '%Ez')", os.date, "%Ez")
fails("date result cannot be represented", os.date, "%Y", 1 << 60)

local now = os.time()
equal(os.time(os.date("*t", now)), now)
equal(os.date("!*t\0ignored", 0).year, 1970)
date = { year = 2023, month = 14, day = "-1" }
os.time(date)
returns(function() return date.year, date.month, date.day, date.hour, date.yday end, 2024, 1, 30, 12, 30)
fails("field 'day' missing in date table", os.time, { year = 2000, month = 1 })
fails("field 'month' is not an integer", os.time, { year = 2000, month = 1.5, day = 1 })
fails("field 'day' is out-of-bound", os.time, { year = 2000, month = 1, day = 1 << 40 })
fails("bad argument #1 to 'os.time' (table expected, got number)", os.time, 1)
