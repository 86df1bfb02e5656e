-- Dates in UTC, so that neither the clock nor the time zone matters.
local MOMENT = 1709993229
for specifier in ("aAbBcdHIjmMpSUwWxXyYz%"):gmatch(".") do
    print(specifier, os.date("!%" .. specifier, MOMENT), os.date("!%" .. specifier, 0))
end
print(os.date("!%Y-%m-%dT%H:%M:%SZ", 2 ^ 32), os.date("!plain", 0), os.date("!", 0))
print(pcall(os.date, "!%Q", 0))
print(pcall(os.date, "!%F", 0))

for _, moment in { 0, 951782400, 1709993229, 4107542399 } do
    local date = os.date("!*t", moment)
    print(date.year, date.month, date.day, date.hour, date.min, date.sec, date.wday, date.yday, date.isdst, os.time(date))
end
print(os.time({ year = 2000, month = 1, day = 1 }), os.time({ year = 2023, month = 14, day = 35, hour = 25, min = -1 }))
print(os.time({ year = 1969, month = 12, day = 31 }), os.time({ year = "2001", month = "2", day = "3" }))
print(pcall(os.time, { year = 2000, month = 1 }))
print(os.difftime(10, 4), os.difftime(10), type(os.time()), type(os.date()), os.clock() <= os.clock())
