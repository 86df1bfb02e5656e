-- Equal strings are one key, however they were made and however long they are.
for _, length in { 1, 7, 8, 15, 16, 31, 32, 33, 39, 40, 41, 63, 64, 65, 127, 128, 255, 256, 300 } do
    local plain = string.rep("k", length)
    local appended = ""
    for _ = 1, length do appended ..= "k" end
    local literal, field = loadstring(`return "{plain}", function(t) return t.{plain} end`)()

    local hits = {}
    for _, key in {
        plain, appended, literal, (plain .. "tail"):sub(1, length), plain:upper():lower(),
        table.concat(table.create(length, "k")), buffer.tostring(buffer.fromstring(plain)), `{plain}`,
    } do
        hits[key] = (hits[key] or 0) + 1
        assert(key == plain and rawequal(key, literal) and key <= plain and not (key < plain))
    end
    local key = appended
    appended ..= "k"
    print(length, field(hits), hits[key], hits[appended], next(hits, plain), table.find({ "x", literal }, key))
end

-- Long keys that differ in one byte, at any position.
local base, variants = string.rep("-", 200), {}
for position = 1, 200 do
    variants[base:sub(1, position - 1) .. "+" .. base:sub(position + 1)] = position
end
collectgarbage("collect")
local matching = 0
for key, position in variants do
    if key:find("+", 1, true) == position then matching += 1 end
end
print(matching, variants[base], variants["+" .. base:sub(2)])

-- Metamethod and method names built at run time.
local long = string.rep("method", 12)
local object = setmetatable({}, { [("__INDEX"):lower()] = { [long] = function() return "found" end } })
print(loadstring(`return (...):{long}()`)(object))
