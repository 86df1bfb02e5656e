-- Calls of string.pack, string.unpack and string.packsize. It runs in both Lua 5.5 and Luwu, and returns a line for
-- each call.
--
-- Sizes above 1 GiB are left out: Luwu refuses them in either dialect, since no string is longer.
local int = math.tointeger or integer.fromstring
local MIN, MAX = int("-9223372036854775808"), int("9223372036854775807")
local lines = {}

local function show(value)
    if type(value) == "string" then
        local text = value:gsub("[^ -~]", function(byte) return ("\\x%02x"):format(byte:byte()) end)
        return #value > 200 and ("<%d bytes>"):format(#value) or '"' .. text .. '"'
    elseif type(value) == "integer" or math.type and math.type(value) == "integer" then
        return ("%d"):format(value)
    elseif type(value) == "number" then
        return value ~= value and "nan" or ("%.17g"):format(value)
    end
    return type(value)
end

local function showAll(values, first)
    local texts = {}
    for index = first, values.n do
        texts[#texts + 1] = show(values[index])
    end
    return table.concat(texts, ", ")
end

local function hex(bytes)
    return (bytes:gsub(".", function(byte) return ("%02x"):format(byte:byte()) end))
end

local function call(name, ...)
    local results = table.pack(pcall(string[name], ...))
    local outcome
    if not results[1] then
        -- The two languages introduce a bad argument in different words, and agree on its number and the reason.
        outcome = "error: " .. results[2]:gsub("^%a+ argument (#%d+) to '.-' %((.*)%)$", "%1 %2")
    else
        outcome = name == "pack" and hex(results[2]) or showAll(results, 2)
    end
    lines[#lines + 1] = ("%s(%s) -> %s"):format(name, showAll(table.pack(...), 1), outcome)
    return results[1] and results[2]
end

local function roundTrip(format, ...)
    local packed = call("pack", format, ...)
    if packed then
        lines[#lines] = lines[#lines] .. " -> " .. showAll(table.pack(string.unpack(format, packed)), 1)
    end
end

-- Every option's size and byte order.
for option in ("bBhHiIlLjJTfdn"):gmatch(".") do
    call("packsize", option)
    roundTrip(option, 100)
    roundTrip(">" .. option, 100)
    roundTrip("<" .. option, -2)
end
roundTrip("i2 >i2 i2 <i2 i2 >i2 =i2", 1, 2, 3, 4, 5, 6, 7)

-- The ends of each size's range, and one step past them.
for size = 1, 7 do
    local half, whole = int(("%.0f"):format(2 ^ (8 * size - 1))), int(("%.0f"):format(2 ^ (8 * size)))
    local add = integer and integer.add or function(a, b) return a + b end
    local negative = int(("-%d"):format(half))
    roundTrip(("<i%d >i%d"):format(size, size), negative, add(half, int("-1")))
    roundTrip(("<I%d >I%d"):format(size, size), 0, add(whole, int("-1")))
    roundTrip("i" .. size, half)
    roundTrip("i" .. size, add(negative, int("-1")))
    roundTrip("I" .. size, whole)
    roundTrip("I" .. size, -1)
end
for size = 8, 16 do
    roundTrip(("<i%d >i%d"):format(size, size), MIN, MAX)
    roundTrip(("<I%d >I%d"):format(size, size), -1, MIN)
    roundTrip(">i" .. size, int("-81985529216486895"))
end

-- Wide fields whose value does not fit in 64 bits.
for _, format in ipairs({ "<i9", ">i9", "<I9", ">I9", "<i16", ">I16", "<s9" }) do
    call("unpack", format, ("\1"):rep(16))
    call("unpack", format, ("\255"):rep(16))
    call("unpack", format, ("\255"):rep(8) .. ("\0"):rep(8))
    call("unpack", format, ("\0"):rep(8) .. ("\255"):rep(8))
end

-- Numbers as integers.
for _, value in ipairs({ 3.0, -0.0, 2 ^ 53, 1.5, 2 ^ 63, 1e300, math.huge, -math.huge, "12", "0x10", "1.5", "one" }) do
    roundTrip("j", value)
end
roundTrip("J", 2 ^ 63)
roundTrip("j", -2 ^ 63)
roundTrip("j", 0 / 0)

-- Floats, to the bit.
for _, value in ipairs({ 0.0, -0.0, 0.1, math.pi, 2 ^ -149, 2 ^ -150, 5e-324, 1e300, math.huge, -math.huge, "2.5" }) do
    roundTrip("<f >f <d >n", value, value, value, value)
end
roundTrip(">d", (string.unpack(">d", "\127\248\0\0\0\0\18\52")))
roundTrip(">f", (string.unpack(">f", "\255\192\18\52")))

-- Strings.
roundTrip("z z", "", "text\255")
roundTrip("c0 c3 c5", "", "a\0c", "ab")
roundTrip("s >s", "one", "t\0o")
for size = 1, 16 do
    roundTrip((">s%d <s%d"):format(size, size), "ab", "")
end
roundTrip("z s1 c3", 12, 34, 56)
call("packsize", "c1000 x")

-- Alignment.
for _, limit in ipairs({ "", "!", "!1", "!2", "!4", "!8", "!16" }) do
    roundTrip(limit .. " b h b i4 b j b i16 b f b d", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12)
    roundTrip(limit .. " b c4 z s4 x s2", 1, "four", "zz", "s", "t")
    call("packsize", limit .. " b Xh b Xi4 b Xd b Xi16 b Xs2 Xx Xb")
end
roundTrip("!2 b i3 !3 b", 1, 2, 3)
call("unpack", "!4 i4", "\9\9\9\9\1\0\0\0", 2)

-- Positions.
for _, position in ipairs({ -9, -3, -1, 0, 1, 3, 4, 5 }) do
    call("unpack", "B", "abc", position)
    call("unpack", "", "abc", position)
end

-- All of it together.
roundTrip(
    ">!4 b B h H i I l L j J T f d n <i1 I2 !1 i3 x I5 i6 I7 i9 =!16 I16 c7 Xi8 z >s1 s <s2 x Xh d !2 i12 b",
    -128, 255, -32768, 65535, -2147483648, 4294967295, MIN, MAX, int("9007199254740993"), int("-1"), 12345,
    1 / 3, -1e-300, math.pi, -1, 513, -8388608, 1099511627775, -140737488355328, int("72057594037927935"),
    int("-9007199254740993"), MAX, "seven", "zero", "one", "eight\0", "two", 6.02e23, -5, 127
)
roundTrip("b\0 y", 1)

-- Malformed formats.
for _, format in ipairs({
    "y", "b 4", "i0", "i17", "I17", "s0", "s17", "!0", "!17", "c", "c-1", "X", "X ", "Xz", "Xc1", "XX", "X<", "X!4",
    "Xy", "Xi17", "!4 i3", "!3 i4", "!8 Xi6", "!4 s3",
}) do
    call("packsize", format)
    call("pack", format, 1, 1)
    call("unpack", format, ("\0"):rep(16))
end
call("packsize", "s")
call("packsize", "i4 z")

-- Values that do not suit their option.
for _, format in ipairs({ "b i4", "b d", "b z", "b s", "b c1" }) do
    call("pack", format, 1)
    call("pack", format, 1, {})
end
call("pack", "f", "one")
call("pack", "c2", "abc")
call("pack", "z", "a\0b")
call("pack", "s1", ("a"):rep(256))
call("pack", "s2", ("a"):rep(65536))

-- Data that ends too soon.
for _, format in ipairs({ "i4", "d", "c4", "xxxx", "s1", "s4", "z", "!4 b i2 Xi8", "!4 b f" }) do
    call("unpack", format, "abc")
end
call("unpack", "s", ("\255"):rep(9))

return table.concat(lines, "\n")
