-- Binary packing with Luau's sizes.
local function hex(bytes)
    return (bytes:gsub(".", function(char) return string.format("%02x", char:byte()) end))
end
local function roundTrip(format, ...)
    local ok, packed = pcall(string.pack, format, ...)
    if ok then
        print(format, hex(packed), string.unpack(format, packed))
    else
        print(format, packed)
    end
end

for option in ("bBhHiIlLjJTfdn"):gmatch(".") do
    print(option, string.packsize(option))
    roundTrip("<" .. option, 100)
    roundTrip(">" .. option, -2)
end
for size = 1, 16 do
    roundTrip(`<i{size} >I{size}`, -3, 200)
end
roundTrip("b", 128)
roundTrip("B", 256)
roundTrip("i3 i3", -2 ^ 23, 2 ^ 23 - 1)
roundTrip("f d", 0.1, 0.1)
roundTrip("z s s1 >s2 c3", "zero", "four", "one", "two", "abc")
roundTrip("z", "a\0b")
roundTrip("s1", ("x"):rep(256))
roundTrip("c2", "abc")
roundTrip("!4 b i4 b h x d", 1, 2, 3, 4, 5)
roundTrip("! b Xi8 b =h", 1, 2, 3)
for _, format in { "i0", "i17", "c", "y", "X", "Xz", "!3 b i4", "i i i" } do
    roundTrip(format, 1, 2)
end

print(hex(string.pack("c4", "ab")), string.unpack("B", "abc", 2))
print(string.unpack("B", "abc", -1))
print(pcall(string.unpack, "i4", "abc"))
print(pcall(string.unpack, "B", "abc", 5))
print(pcall(string.unpack, "z", "abc"))
print(pcall(string.unpack, "s1", "\9abc"))
print(pcall(string.unpack, "<i9", ("\1"):rep(9)))
print(pcall(string.packsize, "s"))
