-- Packs random values in random formats and unpacks them again. It takes a seed, and whether `LuaStringPack` is on,
-- and returns how many values came back.
local seed, isLua = ...
math.randomseed(seed)

local WORD = if isLua then 8 else 4
local SIZES = { b = 1, B = 1, h = 2, H = 2, i = 4, I = 4, l = 8, L = 8, j = WORD, J = WORD, T = WORD }

local function pick(options)
    local index = math.random(#options)
    return options:sub(index, index)
end

local function bytes(length, lowest)
    local codes = {}
    for index = 1, length do
        -- The ends of the range are where sign extension goes wrong.
        codes[index] = if math.random(3) == 1 then ({ lowest, 127, 128, 255 })[math.random(4)] else math.random(lowest, 255)
    end
    return string.char(table.unpack(codes))
end

local function randomBuffer()
    return buffer.fromstring(bytes(8, 0))
end

-- A value for an integer option, and what should come back.
local function integerOf(size, isSigned)
    local bits = math.min(8 * size, if isLua then 64 else 53)
    local shift = if isSigned then integer.arshift else integer.rshift
    local exact = shift(buffer.readinteger(randomBuffer(), 0), integer.create(64 - bits))
    local number = integer.tonumber(exact)
    if not isLua then
        return number, number
    end
    return if bits > 53 or math.random(2) == 1 then exact else number, if size > 6 then exact else number
end

local function finite(read)
    local value = read(randomBuffer(), 0)
    return if value == value then value else math.huge
end

-- Each gives an option, its value, what should come back, its length and the size by which it is aligned.
local FIELDS = {
    function()
        local letter = pick("bBhHiIlLjJT")
        local value, expected = integerOf(SIZES[letter], letter == letter:lower())
        return letter, value, expected, SIZES[letter], SIZES[letter]
    end,
    function()
        local letter, size = pick("iI"), math.random(16)
        local value, expected = integerOf(size, letter == "i")
        return letter .. size, value, expected, size, size
    end,
    function()
        local value = finite(buffer.readf32)
        return "f", value, value, 4, 4
    end,
    function()
        local value = finite(buffer.readf64)
        return pick("dn"), value, value, 8, 8
    end,
    function()
        local text, spare = bytes(math.random(0, 9), 0), math.random(0, 2)
        return `c{#text + spare}`, text, text .. ("\0"):rep(spare), #text + spare, 1
    end,
    function()
        local text = bytes(math.random(0, 20), 1)
        return "z", text, text, #text + 1, 1
    end,
    function()
        local text, size = bytes(math.random(0, 60), 0), math.random(0, 16)
        local prefix = if size == 0 then WORD else size
        return if size == 0 then "s" else `s{size}`, text, text, prefix + #text, prefix
    end,
    function()
        return "x", nil, nil, 1, 1
    end,
    function()
        local size = math.random(16)
        return `Xi{size}`, nil, nil, 0, size
    end,
}

local function trial()
    local format, values, expected = "", {}, {}
    local length, limit, isFixed = 0, 1, true
    for _ = 1, math.random(0, 40) do
        local option, value, result, size, alignment = FIELDS[math.random(#FIELDS)]()
        -- A size that is not a power of two needs a limit below it.
        if math.random(6) == 1 or bit32.band(alignment, alignment - 1) ~= 0 and limit > alignment then
            limit = 2 ^ math.random(0, if bit32.band(alignment, alignment - 1) == 0 then 4 else 1)
            format ..= `!{limit}`
        end
        format ..= pick("<>=  ") .. option
        length += -length % math.min(alignment, limit) + size
        isFixed = isFixed and not option:find("^[sz]")
        if value then
            table.insert(values, value)
            table.insert(expected, result)
        end
    end
    table.insert(expected, length + 1)

    local packed = string.pack(format, table.unpack(values))
    assert(#packed == length, `"{format}" packed {#packed} bytes, not {length}`)
    assert(not isFixed or string.packsize(format) == length, `"{format}" does not measure {length} bytes`)
    local results = { string.unpack(format, packed) }
    assert(#results == #expected, `"{format}" gave {#results} results, not {#expected}`)
    for index, result in results do
        local wanted = expected[index]
        assert(result == wanted, `result {index} of "{format}" is the {type(result)} {result}, not {wanted}`)
    end
    assert(length == 0 or not pcall(string.unpack, format, packed:sub(1, -2)), `"{format}" read past the end`)
    return #values
end

local total = 0
for _ = 1, 500 do
    total += trial()
end
return total
