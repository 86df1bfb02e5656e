-- Renders the same orders as HTML, a text table and wrapped prose, each in a different idiom.

local REPORTS = 170

type Order = { id: number, customer: string, product: string, quantity: number, price: number }

local CUSTOMERS = { "ada", "brendan", "chandra", "dmitri", "eun-ji", "farouk", "grete" }
local PRODUCTS = { "rope", "lantern", "iron ingot", "healing draught", "map of the marshes" }

local function capitalise(word: string): string
    return word:sub(1, 1):upper() .. word:sub(2)
end

local function padRight(text: string, width: number): string
    return text .. string.rep(" ", width - #text)
end

local function renderHtml(orders: { Order }): string
    local parts = { "<table>" }
    for index, order in orders do
        local class = if index % 2 == 0 then "even" else "odd"
        table.insert(parts, `<tr class="{class}" id="order-{order.id}">`)
        table.insert(parts, `<td>{capitalise(order.customer)}</td><td>{order.product}</td><td>{order.quantity}</td>`)
        table.insert(parts, "</tr>")
    end
    table.insert(parts, "</table>")
    return table.concat(parts, "\n")
end

local function renderTable(orders: { Order }): string
    local text = string.rep("=", 52) .. "\n"
    for _, order in orders do
        text ..= string.format("%06d ", order.id)
        text ..= padRight(order.customer, 10) .. padRight(order.product, 20)
        text ..= string.format("%3d %9.2f\n", order.quantity, order.quantity * order.price)
    end
    return text
end

local function renderProse(orders: { Order }, width: number): string
    local lines, line = {}, ""
    for _, order in orders do
        local sentence = capitalise(order.customer) .. " bought " .. order.quantity .. " of " .. order.product .. "."
        for _, word in sentence:split(" ") do
            if #line + #word >= width then
                table.insert(lines, line)
                line = word
            else
                line = if line == "" then word else line .. " " .. word
            end
        end
    end
    table.insert(lines, line)
    return table.concat(lines, "\n")
end

math.randomseed(6)
local checksum = 0
for report = 1, REPORTS do
    local orders = {}
    for index = 1, 60 do
        orders[index] = {
            id = report * 100 + index,
            customer = CUSTOMERS[math.random(#CUSTOMERS)],
            product = PRODUCTS[math.random(#PRODUCTS)],
            quantity = math.random(120),
            price = math.random(400) / 4,
        }
    end
    for _, document in { renderHtml(orders), renderTable(orders), renderProse(orders, 72) } do
        checksum = (checksum * 31 + #document + document:byte(#document // 2)) % 1000003
    end
end

assert(checksum == 264267)
