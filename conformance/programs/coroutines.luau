-- A cooperative scheduler with timers and bounded channels runs a three-stage pipeline.

local JOBS_PER_PRODUCER = 3600

type Channel = { items: { number }, capacity: number, senders: { thread }, receivers: { thread } }

local now = 0
local ready: { thread } = {}
local sleeping: { [number]: { thread } } = {}
local sleepers = 0

local function spawn(task: () -> ())
    table.insert(ready, coroutine.create(task))
end

local function sleep(ticks: number)
    local due = sleeping[now + ticks] or {}
    sleeping[now + ticks] = due
    table.insert(due, coroutine.running())
    sleepers += 1
    coroutine.yield()
end

local function waitIn(queue: { thread })
    table.insert(queue, coroutine.running())
    coroutine.yield()
end

local function wakeOne(queue: { thread })
    local task = table.remove(queue, 1)
    if task then
        table.insert(ready, task)
    end
end

local function run()
    while #ready > 0 or sleepers > 0 do
        local batch = ready
        ready = {}
        for _, task in batch do
            assert(coroutine.resume(task))
        end
        now += 1
        local due = sleeping[now]
        if due then
            sleeping[now] = nil
            sleepers -= #due
            table.move(due, 1, #due, #ready + 1, ready)
        end
    end
end

local function channel(capacity: number): Channel
    return { items = {}, capacity = capacity, senders = {}, receivers = {} }
end

local function send(target: Channel, item: number)
    while #target.items >= target.capacity do
        waitIn(target.senders)
    end
    table.insert(target.items, item)
    wakeOne(target.receivers)
end

local function receive(source: Channel): number
    while #source.items == 0 do
        waitIn(source.receivers)
    end
    wakeOne(source.senders)
    return table.remove(source.items, 1) :: number
end

local function digits(value: number): () -> number?
    return coroutine.wrap(function()
        while value > 0 do
            coroutine.yield(value % 10)
            value //= 10
        end
    end)
end

local jobs, results = channel(4), channel(2)
local checksum = 0

for producer = 1, 8 do
    spawn(function()
        for job = 1, JOBS_PER_PRODUCER do
            send(jobs, job * 37 + producer)
            sleep(producer % 3 + 1)
        end
    end)
end

for _ = 1, 5 do
    spawn(function()
        while true do
            local sum = 0
            for digit in digits(receive(jobs)) do
                sum += digit
            end
            sleep(sum % 2 + 1)
            send(results, sum)
        end
    end)
end

spawn(function()
    while true do
        local result = receive(results)
        checksum = (checksum * 31 + result) % 1000003
    end
end)

run()

assert(checksum == 547506)
