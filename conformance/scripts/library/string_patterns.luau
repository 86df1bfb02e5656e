-- Classes, sets, repetition, anchors and captures.
local everyByte = ""
for byte = 0, 255 do everyByte ..= string.char(byte) end
for class in ("acdglpsuwxz"):gmatch(".") do
    local _, members = everyByte:gsub("%" .. class, "")
    local _, others = everyByte:gsub("[%" .. class:upper() .. "]", "")
    print(class, members, others, everyByte:find("%" .. class))
end

for _, case in {
    { "key = value", "(%w+)%s*=%s*(%w+)" }, { "  trim  ", "^%s*(.-)%s*$" }, { "<a><b>", "<(.*)>" }, { "<a><b>", "<(.-)>" },
    { "color", "colou?r" }, { "aaab", "a*ab" }, { "aaa", "^a-$" }, { "b", "a*" }, { "b", "a+" }, { "", "" },
    { "ba", "^a" }, { "a^b", "a^b" }, { "a$b", "a$b" }, { "a*", "*" }, { "1+1", "%d%+%d" }, { "50%", "%d+%%" },
    { "x-]y", "[]-]+" }, { "a^b", "[b^]+" }, { "abc123", "[^%a]+" }, { "hex 0fZ", "[0-9a-f][0-9a-f]" }, { "a-z", "[a%-]+" },
    { "b", "[c-a]" }, { "hello", "()ll()" }, { "abc", "((a)(b))(c)" }, { "abc", "(x?)a" },
    { "say 'hi' \"x\"", "(['\"])(.-)%1" }, { "f(a(b)c)d", "%b()" }, { "(open", "%b()" }, { "|a|b|", "%b||" },
    { "THE (quick) fox", "%f[%l]%a+%f[%A]" }, { "end", "%f[%z]" }, { "a\0b", "%z" }, { "a\0b", "[\0]b" },
    { "a", "%" }, { "a", "[a" }, { "a", "[^" }, { "a", "(a" }, { "a", "a)" }, { "a", "(a)%2" }, { "a", "(a%1)" },
    { "a", "%0" }, { "a", "%b(" }, { "a", "%fa" }, { "b", "a[" },
} do
    print((case[2]:gsub("%z", "\\0")), pcall(string.find, case[1], case[2]))
end
print(("2024-03-09"):match("(%d+)-(%d+)-(%d+)"))
print(("abcabc"):match("b.", 3), ("abc"):match("^b", 2), ("abc"):match("()", 4), ("abc"):match("()", 5))
