-- A generic loop whose variables are the last two registers, over a table and over each kind of iterator.
local parts = { "local iterator, state = ... local total = 0" }
for index = 1, 127 do
    table.insert(parts, `local v{index} = tonumber("{index}")`)
end
table.insert(parts, string.rep("for _ = 1, tonumber('1') do ", 40))
table.insert(parts, "for key, value in iterator, state do total += key end")
table.insert(parts, string.rep("end ", 40) .. "return total, v1, v127")
local run = assert(loadstring(table.concat(parts, "\n"), "=crowded"))
print((loadstring("local extra = tonumber('1') " .. table.concat(parts, "\n"))))

local function step(limit, index)
    index = (index or 0) + 1
    return if index <= limit then index else nil, index
end
for _ = 1, 4 do
    print(run({ 10, 20, 30 }))
    print(run(step, 4))
    print(run(string.gmatch("1 2", "%d")))
end
