-- Ranks a leaderboard with `table.sort`, with and without comparators, and with a stable merge sort.

local SEASONS = 29
local PLAYERS = 1500

type Player = { name: string, score: number, deaths: number, region: number }

local function mergeSort<T>(list: { T }, less: (T, T) -> boolean)
    local scratch = table.clone(list)
    local function sort(first: number, last: number)
        if first >= last then
            return
        end
        local middle = (first + last) // 2
        sort(first, middle)
        sort(middle + 1, last)
        table.move(list, first, last, first, scratch)
        local left, right = first, middle + 1
        for index = first, last do
            if left <= middle and (right > last or not less(scratch[right], scratch[left])) then
                list[index] = scratch[left]
                left += 1
            else
                list[index] = scratch[right]
                right += 1
            end
        end
    end
    sort(1, #list)
end

local function byRank(a: Player, b: Player): boolean
    if a.score ~= b.score then
        return a.score > b.score
    elseif a.deaths ~= b.deaths then
        return a.deaths < b.deaths
    end
    return a.name < b.name
end

math.randomseed(9)
local players: { Player } = {}
for id = 1, PLAYERS do
    players[id] = { name = `{string.char(math.random(97, 122))}_player{id}`, score = 0, deaths = 0, region = math.random(12) }
end

local checksum = 0
for _ = 1, SEASONS do
    local scores, names = {}, {}
    for index, player in players do
        player.score = player.score // 2 + math.random(500)
        player.deaths = math.random(10)
        scores[index], names[index] = player.score, player.name
    end

    table.sort(scores)
    table.sort(names)
    table.sort(players, byRank)
    mergeSort(players, function(a, b)
        return a.region < b.region
    end)

    checksum += scores[PLAYERS // 2] + #names[1]
    for place = 1, PLAYERS, 50 do
        checksum = (checksum * 31 + players[place].score) % 1000003
    end
end

assert(checksum == 878043)
