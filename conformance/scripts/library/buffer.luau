-- The buffer functions that Luau has too.
local function hex(bytes)
    return (buffer.tostring(bytes):gsub(".", function(char) return string.format("%02x", char:byte()) end))
end

for _, kind in { "i8", "u8", "i16", "u16", "i32", "u32", "f32", "f64" } do
    local read, write = buffer["read" .. kind], buffer["write" .. kind]
    for _, value in { 1, -1, 200, 40000, -2.75, 2 ^ 31, 2 ^ 32 + 3, 0.1 } do
        local bytes = buffer.create(10)
        write(bytes, 1, value)
        print(kind, value, hex(bytes), read(bytes, 1))
    end
    local last = 10 - tonumber(kind:sub(2)) / 8
    print(read(buffer.create(10), last), pcall(read, buffer.create(10), last + 1))
end

local bits = buffer.create(6)
for offset = 0, 16 do
    buffer.fill(bits, 0, 0x55)
    buffer.writebits(bits, offset, 32 - offset, 0xdeadbeef)
    print(hex(bits), buffer.readbits(bits, offset, 32), buffer.readbits(bits, offset, 3))
end

-- A site that has always been in bounds meets a smaller buffer.
local function poke(bytes, offset)
    buffer.writeu32(bytes, offset, offset)
    return buffer.readu32(bytes, offset)
end
local roomy = buffer.create(400)
for offset = 0, 300 do poke(roomy, offset) end
print(poke(roomy, 396), poke(roomy, 7.9), pcall(poke, bits, 3))
print(pcall(poke, roomy, -1))
