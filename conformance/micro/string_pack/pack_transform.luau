-- Packs an entity's position and rotation as aligned floats, with a timestamp.

local TRANSFORM = "<!8 I2 fff ffff d"

local bytes, packet = 0, ""
for tick = 1, 200_000 do
    packet = string.pack(TRANSFORM, tick % 512, tick * 0.5, 12.25, -tick, 0, 0.5, 0, 0.75, tick / 64)
    bytes += #packet
end

assert(bytes == 8_000_000 and string.unpack("<d", packet, 33) == 3125)
