-- 64-bit hashing on `integer`: FNV-1a of asset names feeds a Bloom filter and a hash ring.

local ASSETS = 43000
local FILTER_WORDS = 4096
local PROBES = 4

local function fnv1a(text: string): integer
    local hash = 0xcbf29ce484222325i
    for index = 1, #text do
        hash = integer.mul(integer.bxor(hash, integer.create(string.byte(text, index))), 0x100000001b3i)
    end
    return hash
end

-- SplitMix64's output function.
local function mix(value: integer): integer
    value = integer.mul(integer.bxor(value, integer.rshift(value, 30i)), 0xbf58476d1ce4e5b9i)
    value = integer.mul(integer.bxor(value, integer.rshift(value, 27i)), 0x94d049bb133111ebi)
    return integer.bxor(value, integer.rshift(value, 31i))
end

local filter = buffer.create(FILTER_WORDS * 8)

-- Returns whether every bit was set already.
local function remember(hash: integer): boolean
    local seen = true
    for _ = 1, PROBES do
        hash = mix(integer.add(hash, 0x9e3779b97f4a7c15i))
        local offset = integer.tonumber(integer.urem(integer.rshift(hash, 6i), integer.create(FILTER_WORDS))) * 8
        local bit = integer.lshift(1i, integer.band(hash, 63i))
        local word = buffer.readinteger(filter, offset)
        if not integer.btest(word, bit) then
            seen = false
            buffer.writeinteger(filter, offset, integer.bor(word, bit))
        end
    end
    return seen
end

local ring: { integer } = {}
for server = 1, 64 do
    ring[server] = mix(fnv1a("server-" .. server))
end
table.sort(ring, integer.ult)

local function serverFor(hash: integer): number
    local low, high = 1, #ring + 1
    while low < high do
        local middle = (low + high) // 2
        if integer.ult(ring[middle], hash) then
            low = middle + 1
        else
            high = middle
        end
    end
    return if low > #ring then 1 else low
end

assert(fnv1a("a") == 0xaf63dc4c8601ec8ci)

local repeats, fingerprint = 0, 0i
for asset = 1, ASSETS do
    local hash = fnv1a("textures/terrain_" .. asset * 7 % 20011 .. ".png")
    if remember(hash) then
        repeats += 1
    end
    fingerprint = integer.add(integer.lrotate(fingerprint, 5i), integer.create(serverFor(mix(hash))))
end

assert(repeats == 23009)
assert(fingerprint == -9140883842085711995i)
