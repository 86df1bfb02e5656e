-- Writes a replay file of tagged, length-prefixed records with `string.pack`, and plays it back.

local REPLAYS = 170
local EVENTS = 500

local HEADER = "<c4 I2 I4 d"
local FRAME = "<B I4 s2"
local MOVE, SHOT, CHAT = 1, 2, 3
local PAYLOADS = { [MOVE] = "<I2 f f f", [SHOT] = ">I2 I2 i3 B", [CHAT] = "<I2 z s1" }
local CHANNELS = { "all", "team", "party" }
local PHRASES = { "gg", "behind you", "regroup at the second bridge" }

type Totals = { distance: number, damage: number, chatter: number, lastTick: number }

local function randomEvent(): (number, string)
    local roll, player = math.random(10), math.random(64)
    if roll <= 6 then
        return MOVE, string.pack(PAYLOADS[MOVE], player, roll * 0.25, player / 8, -1.5)
    elseif roll <= 9 then
        return SHOT, string.pack(PAYLOADS[SHOT], player, 65 - player, roll * player - 100, roll)
    end
    return CHAT, string.pack(PAYLOADS[CHAT], player, CHANNELS[player % 3 + 1], PHRASES[player // 3 % 3 + 1])
end

local function record(startedAt: number): string
    local parts = { string.pack(HEADER, "RPLY", 2, EVENTS, startedAt) }
    for event = 1, EVENTS do
        local kind, payload = randomEvent()
        table.insert(parts, string.pack(FRAME, kind, event * 3, payload))
    end
    return table.concat(parts)
end

local function apply(totals: Totals, kind: number, payload: string)
    if kind == MOVE then
        local _, x, y, z = string.unpack(PAYLOADS[MOVE], payload)
        totals.distance += math.abs(x) + math.abs(y) + math.abs(z)
    elseif kind == SHOT then
        local _, _, damage, pellets = string.unpack(PAYLOADS[SHOT], payload)
        totals.damage += damage * pellets
    else
        local _, channel, text = string.unpack(PAYLOADS[CHAT], payload)
        totals.chatter += #channel + #text
    end
end

local function play(replay: string, totals: Totals)
    local magic, version, count, _, position = string.unpack(HEADER, replay)
    assert(magic == "RPLY" and version == 2 and position == string.packsize(HEADER) + 1)
    for _ = 1, count do
        local kind, payload
        kind, totals.lastTick, payload, position = string.unpack(FRAME, replay, position)
        apply(totals, kind, payload)
    end
    assert(position == #replay + 1)
end

math.randomseed(23)
local totals = { distance = 0, damage = 0, chatter = 0, lastTick = 0 }
for replay = 1, REPLAYS do
    play(record(replay * 600.5), totals)
end

assert(`{totals.distance} {totals.damage} {totals.chatter} {totals.lastTick}` == "329518.625 33275022 146276 1500")
