-- Writes world snapshots into a growing buffer and reads them back.

local SNAPSHOTS = 320

type Stream = { bytes: buffer, cursor: number }
type Actor = { id: number, name: string, x: number, y: number, z: number, health: number, team: number, crouching: boolean }

local function reserve(stream: Stream, size: number): number
    local offset = stream.cursor
    stream.cursor += size
    if stream.cursor > buffer.len(stream.bytes) then
        local grown = buffer.create(stream.cursor * 2)
        buffer.copy(grown, 0, stream.bytes, 0, offset)
        stream.bytes = grown
    end
    return offset
end

local function advance(stream: Stream, size: number): number
    stream.cursor += size
    return stream.cursor - size
end

local function writeVarint(stream: Stream, value: number)
    repeat
        local low, offset = value % 128, reserve(stream, 1)
        value //= 128
        buffer.writeu8(stream.bytes, offset, if value > 0 then low + 128 else low)
    until value == 0
end

local function readVarint(stream: Stream): number
    local value, scale = 0, 1
    repeat
        local byte = buffer.readu8(stream.bytes, advance(stream, 1))
        value += byte % 128 * scale
        scale *= 128
    until byte < 128
    return value
end

local function writeActor(stream: Stream, actor: Actor)
    writeVarint(stream, actor.id)
    writeVarint(stream, #actor.name)
    local offset = reserve(stream, 15 + #actor.name)
    local bytes = stream.bytes
    buffer.writef32(bytes, offset, actor.x)
    buffer.writef32(bytes, offset + 4, actor.y)
    buffer.writef32(bytes, offset + 8, actor.z)
    buffer.writei16(bytes, offset + 12, actor.health)
    buffer.writebits(bytes, (offset + 14) * 8, 3, actor.team)
    buffer.writebits(bytes, (offset + 14) * 8 + 3, 1, if actor.crouching then 1 else 0)
    buffer.writestring(bytes, offset + 15, actor.name)
end

local function readActor(stream: Stream): Actor
    local id, nameLength = readVarint(stream), readVarint(stream)
    local bytes, offset = stream.bytes, advance(stream, 15 + nameLength)
    return {
        id = id,
        name = buffer.readstring(bytes, offset + 15, nameLength),
        x = buffer.readf32(bytes, offset),
        y = buffer.readf32(bytes, offset + 4),
        z = buffer.readf32(bytes, offset + 8),
        health = buffer.readi16(bytes, offset + 12),
        team = buffer.readbits(bytes, (offset + 14) * 8, 3),
        crouching = buffer.readbits(bytes, (offset + 14) * 8 + 3, 1) == 1,
    }
end

local actors: { Actor } = {}
for id = 1, 200 do
    actors[id] = { id = id * id * 13, name = "npc" .. id, x = id, y = 0, z = -id, health = 100, team = id % 8, crouching = false }
end

local checksum = 0
for snapshot = 1, SNAPSHOTS do
    local stream = { bytes = buffer.create(64), cursor = 0 }
    writeVarint(stream, #actors)
    for index, actor in actors do
        actor.x += 0.25
        actor.health -= index % 3
        actor.crouching = (index + snapshot) % 4 == 0
        writeActor(stream, actor)
    end
    checksum += stream.cursor

    stream.cursor = 0
    for index = 1, readVarint(stream) do
        local actor = readActor(stream)
        actors[index] = actor
        checksum += actor.x + actor.health + if actor.crouching then actor.team else 0
    end
end

assert(checksum == 6686560)
