-- SHA-256 and CRC-32 on `bit32`, chained so that each digest feeds the next message.

local ROUNDS = 240

local band, bxor, bnot = bit32.band, bit32.bxor, bit32.bnot
local rshift, rrotate = bit32.rshift, bit32.rrotate

-- SHA-256's constants are the fractional bits of roots of the first primes.
local INITIAL: { number }, ROUND_CONSTANTS: { number } = {}, {}
local candidate = 1
while #ROUND_CONSTANTS < 64 do
    candidate += 1
    local divisor = 2
    while candidate % divisor ~= 0 do
        divisor += 1
    end
    if divisor == candidate then
        table.insert(ROUND_CONSTANTS, math.floor(candidate ^ (1 / 3) % 1 * 2 ^ 32))
        if #INITIAL < 8 then
            table.insert(INITIAL, math.floor(math.sqrt(candidate) % 1 * 2 ^ 32))
        end
    end
end

local function compress(hash: { number }, words: { number })
    for index = 17, 64 do
        local early, late = words[index - 15], words[index - 2]
        local sigma0 = bxor(rrotate(early, 7), rrotate(early, 18), rshift(early, 3))
        local sigma1 = bxor(rrotate(late, 17), rrotate(late, 19), rshift(late, 10))
        words[index] = (words[index - 16] + sigma0 + words[index - 7] + sigma1) % 2 ^ 32
    end

    local a, b, c, d, e, f, g, h = table.unpack(hash)
    for index = 1, 64 do
        local choice = bxor(band(e, f), band(bnot(e), g))
        local majority = bxor(band(a, b), band(a, c), band(b, c))
        local first = h + bxor(rrotate(e, 6), rrotate(e, 11), rrotate(e, 25)) + choice + ROUND_CONSTANTS[index] + words[index]
        local second = bxor(rrotate(a, 2), rrotate(a, 13), rrotate(a, 22)) + majority
        h, g, f, e = g, f, e, bit32.bor(d + first, 0)
        d, c, b, a = c, b, a, bit32.bor(first + second, 0)
    end
    for index, word in { a, b, c, d, e, f, g, h } do
        hash[index] = (hash[index] + word) % 2 ^ 32
    end
end

local function sha256(message: string): string
    local padding = "\128" .. string.rep("\0", (55 - #message) % 64) .. string.pack(">I8", #message * 8)
    local padded = buffer.fromstring(message .. padding)
    local hash, words = table.clone(INITIAL), table.create(64, 0)
    for block = 0, buffer.len(padded) - 1, 64 do
        for index = 1, 16 do
            words[index] = bit32.byteswap(buffer.readu32(padded, block + (index - 1) * 4))
        end
        compress(hash, words)
    end
    return string.format(string.rep("%08x", 8), table.unpack(hash))
end

local CRC_TABLE = table.create(256, 0)
for byte = 0, 255 do
    local crc = byte
    for _ = 1, 8 do
        crc = if bit32.btest(crc, 1) then bxor(rshift(crc, 1), 0xedb88320) else rshift(crc, 1)
    end
    CRC_TABLE[byte + 1] = crc
end

local function crc32(message: string): number
    local crc = 0xffffffff
    for index = 1, #message do
        crc = bxor(rshift(crc, 8), CRC_TABLE[band(bxor(crc, string.byte(message, index)), 0xff) + 1])
    end
    return bnot(crc)
end

local digest = sha256("abc")
assert(digest == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")
assert(crc32("123456789") == 0xcbf43926)

for _ = 1, ROUNDS do
    local message = string.rep(digest, 16)
    digest = sha256(message .. crc32(message))
end

assert(digest == "00d6002c8d715dda8afbfd1753a2269d95a495ab8adac26097537974805b9bcb")
