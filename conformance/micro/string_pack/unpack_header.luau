-- Unpacks a fixed-size network header, as a server does for every datagram.

local HEADER = ">I2 B B I4 I4 I2"

local packets = {}
for sequence = 1, 100 do
    packets[sequence] = string.pack(HEADER, 0x4C57, 3, sequence % 8, sequence, sequence - 1, sequence * 12)
end

local total = 0
for _ = 1, 4000 do
    for _, packet in packets do
        local magic, version, channel, sequence, acknowledged, length = string.unpack(HEADER, packet)
        total += magic + version + channel + sequence + acknowledged + length
    end
end

assert(total == 8_102_184_000)
