-- Malformed expressions and tokens.
for _, source in {
    "1 +", "* 2", "(1", "(1, 2)", "()", "1)", "a.", "a.1", "a.end", "a[1", "a[]", "a:b", "a:b.c", "a:1()",
    "f(1", "f(1,)", "f(1 2)", "f(\n1,\n2", "{", "{1 2}", "{1,,}", "{a =}", "{[1]}", "{[1] = 2", "{\na = 1\nb = 2\n}",
    "if a then b", "if a b", "function", "function f() end", "'a':len()", "{}.x",
    "!a", "a != b", "a && b", "a || b", "a & b", "a | b", "~a", "a ? b : c", "$", "\\", "é", "\u{2212}1", "\255", "\1",
    "1..2", "1.2.3", "1e", "1e+", "0x", "0xg", "0b", "0b2", "0b0b1", "12abc", "0x1p4", "0x1.8",
    "'open", "'two\nlines'", "[[open", "[==[open]]", "[=x", "1 --[[open",
    "'\\256'", "'\\xg0'", "'\\x1'", "'\\u41'", "'\\u{}'", "'\\u{110000}'", "'\\u{41'",
    "`open", "`{a`", "`{a", "`{}`", "`{{a}}`", "`{a b}`", "`a\nb`", "`\\xg`", "f`a`",
} do
    local chunk, message = loadstring("return " .. source, "=input")
    local label = string.gsub(source, "[^ -~]", function(char) return `\\{string.byte(char)}` end)
    print(label, if chunk then "accepted" else message)
end
