-- Packs a chat message, with each kind of string: fixed, terminated and length-prefixed.

local MESSAGE = "<c4 I4 z s1 s2"
local TEXTS = { "gg", "regroup at the second bridge", string.rep("the long way round is safer; ", 6) }

local bytes, packet = 0, ""
for sequence = 1, 240_000 do
    packet = string.pack(MESSAGE, "CHAT", sequence, "team", "Wanderer", TEXTS[sequence % 3 + 1])
    bytes += #packet
end

assert(bytes == 22_080_000 and packet == "CHAT\128\169\3\0team\0\8Wanderer\2\0gg")
