-- Unpacks a chat message, with each kind of string: fixed, terminated and length-prefixed.

local MESSAGE = "<c4 I4 z s1 s2"
local TEXTS = { "gg", "regroup at the second bridge", string.rep("the long way round is safer; ", 6) }

local packets = {}
for sequence = 1, 120 do
    packets[sequence] = string.pack(MESSAGE, "CHAT", sequence, "team", `player{sequence}`, TEXTS[sequence % 3 + 1])
end

local total = 0
for _ = 1, 2000 do
    for _, packet in packets do
        local tag, sequence, channel, sender, text = string.unpack(MESSAGE, packet)
        total += #tag + sequence + #channel + #sender + #text
    end
end

assert(total == 34_704_000)
