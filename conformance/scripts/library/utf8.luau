-- Encoding, decoding and rejecting UTF-8.
local text = "aé€😀"
print(utf8.char(97, 0xe9, 0x20ac, 0x1f600) == text, utf8.char(), #text, utf8.len(text), utf8.codepoint(text, 1, -1))
for position, code in utf8.codes(text) do print(position, code) end
for char in text:gmatch(utf8.charpattern) do print(#char) end
print(utf8.charpattern:byte(1, -1))
for n = -5, 6 do print(n, utf8.offset(text, n)) end
print(utf8.offset(text, 0, 6), utf8.offset(text, 2, 2), utf8.len(text, 4), utf8.len(text, 11), utf8.len(text, 3))
print(pcall(utf8.offset, text, 1, 3))
print(pcall(utf8.len, text, 12))
print(pcall(utf8.codepoint, text, 1, 11))
print(pcall(utf8.char, 0x110000))

for _, bytes in {
    "\x80", "\xc3", "\xc3(", "\xc0\x80", "\xe0\x80\x80", "\xe2\x82", "\xed\xa0\x80", "\xef\xbf\xbf",
    "\xf4\x8f\xbf\xbf", "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80", "\xff", "\xc3\xa9\xa9",
} do
    print(utf8.len("ok" .. bytes))
    print(pcall(utf8.codepoint, bytes))
    print(pcall(function() for _ in utf8.codes(bytes) do end end))
end
