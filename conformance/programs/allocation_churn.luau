-- An immutable search tree with an undo history: every edit copies a path, and most copies die young.

local EDITS = 17000
local KEYS = 5000
local HISTORY = 256

type Node = { key: number, priority: number, value: Entry, left: Node?, right: Node? }
type Entry = { revision: number, tags: { string } }

local function with(node: Node, left: Node?, right: Node?): Node
    return { key = node.key, priority = node.priority, value = node.value, left = left, right = right }
end

local function insert(node: Node?, key: number, value: Entry): Node
    if not node then
        return { key = key, priority = math.random(), value = value }
    elseif key < node.key then
        local left = insert(node.left, key, value)
        if left.priority > node.priority then
            return with(left, left.left, with(node, left.right, node.right))
        end
        return with(node, left, node.right)
    elseif key > node.key then
        local right = insert(node.right, key, value)
        if right.priority > node.priority then
            return with(right, with(node, node.left, right.left), right.right)
        end
        return with(node, node.left, right)
    end
    local replaced = table.clone(node)
    replaced.value = value
    return replaced
end

local function merge(left: Node?, right: Node?): Node?
    if not left or not right then
        return left or right
    elseif left.priority > right.priority then
        return with(left, left.left, merge(left.right, right))
    end
    return with(right, merge(left, right.left), right.right)
end

local function remove(node: Node?, key: number): Node?
    if not node then
        return nil
    elseif key < node.key then
        return with(node, remove(node.left, key), node.right)
    elseif key > node.key then
        return with(node, node.left, remove(node.right, key))
    end
    return merge(node.left, node.right)
end

local function sumRevisions(node: Node?): number
    return if node then node.value.revision + sumRevisions(node.left) + sumRevisions(node.right) else 0
end

math.randomseed(13)
local root: Node? = nil
local history: { Node? } = {}
for revision = 1, EDITS do
    local key = math.random(KEYS)
    if revision % 1000 == 0 then
        root = history[(revision - 100) % HISTORY + 1]
    elseif revision % 4 == 0 then
        root = remove(root, key)
    else
        root = insert(root, key, { revision = revision, tags = { "edited", "by " .. key % 50 } })
    end
    history[revision % HISTORY + 1] = root
end

assert(sumRevisions(root) == 43390196)
