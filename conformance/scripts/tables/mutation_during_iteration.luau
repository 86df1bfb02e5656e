-- Existing keys may be changed or removed during a traversal, in any layout.
local layouts = {
    { "array", 20, function(n) return n end },
    { "record", 5, function(n) return "field" .. n end },
    { "map", 80, function(n) return "key" .. n end },
    { "objects", 20, function() return {} end },
    { "mixed", 30, function(n) return if n <= 10 then n elseif n <= 20 then n * 1000 else "key" .. n end },
}
for _, layout in layouts do
    local name, size, keyFor = table.unpack(layout)
    local function build()
        local subject = {}
        for n = 1, size do subject[keyFor(n)] = n end
        return subject
    end

    local subject, sum = build(), 0
    for key, value in subject do subject[key] = tostring(value * 2) end
    for key, value in pairs(subject) do
        sum += value
        subject[key] = nil
    end
    print(name, "rewritten, then removed", sum, next(subject))

    subject, sum = build(), 0
    local key, value = next(subject)
    while key do
        sum += value
        subject[key] = nil
        if value % 8 == 0 then collectgarbage("collect") end
        key, value = next(subject, key)
    end
    print(name, "next from a removed key", sum)

    local visits = 0
    subject = build()
    for current in subject do
        visits += 1
        for other in subject do
            if other ~= current then subject[other] = nil end
        end
    end
    subject = build()
    for _ in subject do
        visits += 1
        table.clear(subject)
    end
    subject = build()
    while next(subject) do
        subject[next(subject)] = nil
        visits += 1
    end
    print(name, "visits", visits)
end

local growing = { 1 }
for index, value in ipairs(growing) do
    if index < 20 then growing[index + 1] = value * 2 end
end
local shrinking = { "a", "b", "c", "d" }
for index, value in ipairs(shrinking) do
    print(value, table.remove(shrinking, index))
end
print(growing[20], table.concat(shrinking))
