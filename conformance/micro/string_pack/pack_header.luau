-- Packs a fixed-size network header, as a server does for every datagram.

local HEADER = ">I2 B B I4 I4 I2"

local bytes, packet = 0, ""
for sequence = 1, 300_000 do
    packet = string.pack(HEADER, 0x4C57, 3, sequence % 8, sequence, sequence - 1, sequence % 1200)
    bytes += #packet
end

assert(bytes == 4_200_000 and packet == "LW\3\0\0\4\147\224\0\4\147\223\0\0")
