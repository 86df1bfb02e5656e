-- Conversions and raw access.
for _, value in { true, 1, 1i, "", vector.one, {}, print, coroutine.running(), buffer.create(0), newproxy() } do
    print(type(value), typeof(value), (tostring(value):gsub("0x%x+", "ADDRESS")))
end
local subject = {}
print(type(nil), tostring(nil), tostring(subject) == tostring(subject), tostring(subject) == tostring({}), type(_VERSION))

for _, text in {
    "10", " 10 ", "\t10\n", "-10", "+10", "- 10", "1e2", "1E+2", "1e", ".5", "5.", ".", "0x1F", "-0X1f", "0x", "0x1p4", "0x.8",
    "0b1", "1_000", "1,5", "1 2", "", "inf", "-Infinity", "nan", "1e999", "1e-999", "-0", "9007199254740993", "1\0", "1i",
} do
    print((text:gsub("%c", "?")), tonumber(text))
end
print(tonumber("ff", 16), tonumber("0xff", 16), tonumber("Zz", 36), tonumber("102", 2), tonumber(" 17 ", 8), tonumber(11, 2))
print(tonumber("1.5", 10), tonumber("1.5", 16), tonumber("-1", 16), tonumber("", 2), tonumber(nil), tonumber({}), tonumber(5i))

local guarded = setmetatable({}, { __index = error, __newindex = error, __len = error, __eq = error })
print(rawget(guarded, 1), rawequal(rawset(guarded, 1, "v"), guarded), rawlen(guarded), rawlen("abc"))
print(rawequal(guarded, setmetatable({}, getmetatable(guarded))), unpack({ 1, 2, 3 }, 2))
print()
print(nil, nil)
print(type(gcinfo()), type(collectgarbage("count")), _G._G == _G)
