local SIZE: number = 64 * 1024
local text: string = string.sub(string.rep(newEssay(), 8), 1, SIZE)
local source: buffer, target: buffer = buffer.fromstring(text), buffer.create(SIZE)
local small: buffer = buffer.fromstring(string.sub(text, 1, 32))

-- Luau has no `buffer.memcmp`. Its `<` on strings calls the C library's.
local later: string = string.sub(text, 1, -2) .. "~"
local laterBytes: buffer = buffer.fromstring(later)

local function newOffset(): number
    return pick(SIZE - 256)
end

local a: number, b: number, c: number, d: number = pick(99), pick(99), pick(99), pick(99)
local values: { number } = many(16, whole)

for _, at in many(1000, newOffset) do
    result = buffer.readi8(source, at)
    result = buffer.readu8(source, at)
    result = buffer.readi16(source, at)
    result = buffer.readu16(source, at)
    result = buffer.readi32(source, at)
    result = buffer.readu32(source, at)
    result = buffer.readf32(source, at)
    result = buffer.readf64(source, at)
    result = buffer.readinteger(source, at)
    buffer.writei8(target, at, pass)
    buffer.writeu8(target, at, pass)
    buffer.writei16(target, at, pass)
    buffer.writeu16(target, at, pass)
    buffer.writei32(target, at, pass)
    buffer.writeu32(target, at, pass)
    buffer.writef32(target, at, pass)
    buffer.writef64(target, at, pass)
    buffer.writeinteger(target, at, 7i)
    result = buffer.readbits(source, at, 11)
    buffer.writebits(target, at, 11, pass)
    result = buffer.readstring(source, at, 12)
    buffer.writestring(target, at, "twelve bytes")
    buffer.copy(target, at, source, 8, 24)
    buffer.fill(target, at, 7, 24)
    result = buffer.len(source)
    result = buffer.create(32)
    result = buffer.fromstring("twelve bytes")
    result = buffer.tostring(small)
    result = buffer.isfrozen(source)
    -- Luau: result = table.isfrozen(values)
end

for _ = 1, 4 do
    buffer.copy(target, 0, source)
    buffer.fill(target, 0, pass)
    buffer.writestring(target, 0, text)
    result = buffer.memcmp(source, laterBytes) < 0
    -- Luau: result = text < later
    result = buffer.create(SIZE)
    result = buffer.fromstring(text)
    result = buffer.tostring(source)
    result = buffer.readstring(source, 1, SIZE - 1)
end

--# target: 3

for _, at in many(1000, newOffset) do
    buffer.packi8(target, at, a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d)
    -- Luau: for offset = at, at + 15, 1 do buffer.writei8(target, offset, a) end
    buffer.packu8(target, at, a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d)
    -- Luau: for offset = at, at + 15, 1 do buffer.writeu8(target, offset, a) end
    buffer.packi16(target, at, a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d)
    -- Luau: for offset = at, at + 30, 2 do buffer.writei16(target, offset, a) end
    buffer.packu16(target, at, a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d)
    -- Luau: for offset = at, at + 30, 2 do buffer.writeu16(target, offset, a) end
    buffer.packi32(target, at, a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d)
    -- Luau: for offset = at, at + 60, 4 do buffer.writei32(target, offset, a) end
    buffer.packu32(target, at, a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d)
    -- Luau: for offset = at, at + 60, 4 do buffer.writeu32(target, offset, a) end
    buffer.packf32(target, at, a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d)
    -- Luau: for offset = at, at + 60, 4 do buffer.writef32(target, offset, a) end
    buffer.packf64(target, at, a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d)
    -- Luau: for offset = at, at + 120, 8 do buffer.writef64(target, offset, a) end
    result = buffer.unpacki8(source, at, 16)
    -- Luau: for offset = at + 15, at, -1 do result = buffer.readi8(source, offset) end
    result = buffer.unpacku8(source, at, 16)
    -- Luau: for offset = at + 15, at, -1 do result = buffer.readu8(source, offset) end
    result = buffer.unpacki16(source, at, 16)
    -- Luau: for offset = at + 30, at, -2 do result = buffer.readi16(source, offset) end
    result = buffer.unpacku16(source, at, 16)
    -- Luau: for offset = at + 30, at, -2 do result = buffer.readu16(source, offset) end
    result = buffer.unpacki32(source, at, 16)
    -- Luau: for offset = at + 60, at, -4 do result = buffer.readi32(source, offset) end
    result = buffer.unpacku32(source, at, 16)
    -- Luau: for offset = at + 60, at, -4 do result = buffer.readu32(source, offset) end
    result = buffer.unpackf32(source, at, 16)
    -- Luau: for offset = at + 60, at, -4 do result = buffer.readf32(source, offset) end
    result = buffer.unpackf64(source, at, 16)
    -- Luau: for offset = at + 120, at, -8 do result = buffer.readf64(source, offset) end
end
