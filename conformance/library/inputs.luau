-- Makers of the samples that the cases beside this file loop over. They give the same samples on every engine.

local state: number = 20_250_117

-- A whole number from 1 to `limit`.
local function pick(limit: number): number
    state = state * 48_271 % 2_147_483_647
    return state % limit + 1
end

local function many<T>(count: number, make: (number) -> T): { T }
    local samples: { T } = {}
    for index = 1, count do
        samples[index] = make(index)
    end
    return samples
end

local function fraction(): number
    return pick(2_000_000_011) / 2_000_000_012
end

local function whole(): number
    return pick(10 ^ pick(8))
end

local function real(): number
    return fraction() * 10 ^ pick(4) * (pick(2) * 2 - 3)
end

local SYLLABLES: { string } = string.split("ka,ri,to,men,sa,lu,or,then,vi,a,dor,ne,qua,is,bel,u,str,on,e,ght,w,p", ",")

local function newWord(): string
    return table.concat(many(pick(4), function(): string
        return SYLLABLES[pick(#SYLLABLES)]
    end))
end

-- Words, with now and then a capital, a comma or a number among them.
local function prose(words: number): string
    return table.concat(many(words, function(): string
        local kind, text = pick(12), newWord()
        return if kind == 1 then `{text},`
            elseif kind == 2 then `{pick(5000)}`
            elseif kind == 3 then string.upper(string.sub(text, 1, 1)) .. string.sub(text, 2)
            else text
    end), " ")
end

-- About 60 bytes.
local function newLine(): string
    return prose(4 + pick(10))
end

-- About 13 KB.
local function newEssay(): string
    return prose(2000)
end

-- A maker of lists of `count` things.
local function listOf<T>(count: number, make: (number) -> T): () -> { T }
    return function(): { T }
        return many(count, make)
    end
end
