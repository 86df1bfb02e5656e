-- A number prints as the shortest text that reads back the same.
for exponent = -10, 25 do
    local power = tonumber("1e" .. exponent)
    print(power, -power * 1.5, power / 3)
end
print(2 ^ 53 - 1, 2 ^ 63, 2 ^ 64, 2 ^ 70, 2 ^ -1074, 2 ^ 1023, 0.1 + 0.2, 100 / 3, 10 / 2, 123456789012345680000)

local bits, seed = buffer.create(8), 1
for _ = 1, 150 do
    for offset = 0, 6, 2 do
        seed = seed * 48271 % 2147483647
        buffer.writeu16(bits, offset, seed)
    end
    local double, single = buffer.readf64(bits, 0), buffer.readf32(bits, 0)
    print(double, tonumber(tostring(double)) == double, vector.create(single, 0, 0))
end
