-- Tables as maps: word counts, an inverted index of sets, and a cache that evicts.

local DOCUMENTS = 1400
local CACHE_SIZE = 200

type Set<T> = { [T]: boolean }

local SYLLABLES = { "ka", "lo", "mi", "ren", "tus", "va", "shi", "or", "nel", "dra", "pe", "zu" }

math.randomseed(20)
local vocabulary = {}
for index = 1, 4000 do
    local word = ""
    for _ = 1, math.random(2, 4) do
        word ..= SYLLABLES[math.random(#SYLLABLES)]
    end
    vocabulary[index] = word
end

-- Early words are much the commonest, as in real text.
local function randomWord(): string
    return vocabulary[math.random(math.random(#vocabulary))]
end

local frequencies: { [string]: number } = {}
local index: { [string]: Set<number> } = {}

local function addDocument(id: number)
    local counts: { [string]: number } = {}
    for _ = 1, 60 do
        local word = randomWord()
        counts[word] = (counts[word] or 0) + 1
    end
    for word, count in counts do
        frequencies[word] = (frequencies[word] or 0) + count
        if not index[word] then
            index[word] = {}
        end
        index[word][id] = true
    end
end

local function countShared(a: Set<number>, b: Set<number>): number
    local shared = 0
    for id in a do
        if b[id] then
            shared += 1
        end
    end
    return shared
end

local cache: { [string]: number } = {}
local arrivals: { [number]: string } = {}
local oldest, newest = 1, 0

local function search(first: string, second: string): number
    local query = first .. " " .. second
    if not cache[query] then
        cache[query] = countShared(index[first] or {}, index[second] or {})
        newest += 1
        arrivals[newest] = query
        if newest - oldest >= CACHE_SIZE then
            cache[arrivals[oldest]], arrivals[oldest] = nil, nil
            oldest += 1
        end
    end
    return cache[query]
end

local matches = 0
for document = 1, DOCUMENTS do
    addDocument(document * 7919)
    for _ = 1, 8 do
        matches += search(randomWord(), vocabulary[math.random(5)])
    end
end

local weightedLength = 0
for word, frequency in frequencies do
    weightedLength += #word * frequency
end

assert(matches == 66441)
assert(weightedLength == 609496)
