local function traceFrom(depth: number): string
    local text: string = if depth == 0 then debug.traceback("trouble") else traceFrom(depth - 1)
    return text
end

for _ = 1, 100 do
    result = debug.info(1, "l")
    result = debug.info(1, "sln")
    result = debug.info(traceFrom, "a")
    debug.traceback()
    traceFrom(20)
end
