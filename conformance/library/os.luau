local function newTime(): number
    return pick(2_000_000_000)
end

local function newDate(): any
    return os.date("!*t", newTime())
end

for _, time in many(200, newTime) do
    os.clock()
    os.time()
    result = os.difftime(time, 5)
    result = os.date("!%Y-%m-%d %H:%M:%S", time)
    result = os.date("%c", time)
    result = os.date("!*t", time).yday
    result = os.date("*t", time).hour
end

for _, date in many(200, newDate) do
    result = os.time(date)
end
