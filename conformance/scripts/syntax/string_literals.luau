-- Quotes, escapes and long brackets.
local function bytes(text)
    print(#text, string.byte(text, 1, -1))
end

print("double 'quoted'", 'single "quoted"', "\"\'\\")
bytes("\a\b\f\n\r\t\v")
bytes("\0\00\000\0001\9\65\255")
bytes("\x00\x41\xfF")
bytes("\u{0}\u{7f}\u{80}\u{7FF}\u{800}\u{FFFF}\u{10000}\u{10FFFF}\u{000041}")
bytes("\q\-\{")
bytes("a\
b")
bytes("a\z
        b\z c\z")
bytes("é")
bytes([[]])
bytes([[
skips one newline]])
bytes([[

]])
print([[no \n escapes]], [=[holds ]] inside]=], [==[]=]]==])

-- Line ends inside a literal are normalised.
bytes(loadstring("return [[\r\na\r\nb\rc]]")())
bytes(loadstring("return 'a\\\r\nb'")())
