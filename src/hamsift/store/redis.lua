-- Every operation of the Redis store, each one atomic. ARGV is the operation's name, its request
-- in JSON, and any binary values. Redis never rolls a script back, so all checks precede writes.

local STATE = KEYS[1] -- hash: format, settings, generation, head, checkpoint, updated, token
local LOG = KEYS[2] -- sorted set: "number:record", scored by number
local NAMES = KEYS[3] -- sorted set in byte order: "name\0number"
local TRACES = KEYS[4] -- sorted set: the numbers of the log's traces
local IMAGE = KEYS[5] -- list: the checkpoint, in compressed pieces
local OFFSETS = KEYS[6] -- hash: for each Kafka partition, how far it has been applied
local LEASE = KEYS[7] -- string: who may write a checkpoint
local DRAFTS = { log = KEYS[8], names = KEYS[9], image = KEYS[10] } -- the holder's work so far

local call = redis.call
local request = cjson.decode(ARGV[2])
local FIRST_VALUE = 3

local function digits(number)
  return string.format('%d', number)
end

-- Redis may lose its last writes in a crash or a failover, and would then give their numbers to
-- other changes. Either event changes its replication id, so that is part of the generation.
local function generation()
  local history = string.match(call('INFO', 'replication'), 'master_replid:(%x+)')
  return (call('HGET', STATE, 'generation') or '') .. '-' .. history
end

local function state()
  local fields = call('HMGET', STATE, 'format', 'settings', 'head', 'checkpoint', 'updated')
  table.insert(fields, generation())
  return fields
end

local function number_in_state(field)
  return tonumber(call('HGET', STATE, field) or 0)
end

local function numbers_named(name)
  local found = call('ZRANGEBYLEX', NAMES, '[' .. name .. '\0', '(' .. name .. '\1')
  for i, entry in ipairs(found) do
    found[i] = string.sub(entry, #name + 2)
  end
  return found
end

local function holds_lease()
  return call('GET', LEASE) == request.holder
end

local function drop_drafts()
  call('UNLINK', DRAFTS.log, DRAFTS.names, DRAFTS.image)
end

local function adopt(draft, key)
  call('UNLINK', key)
  if call('EXISTS', draft) == 1 then call('RENAME', draft, key) end
end

local function put(number, record, is_trace)
  call('ZADD', LOG, number, number .. ':' .. record)
  if is_trace then call('ZADD', TRACES, number, number) end
end

local operations = { state = state }

function operations.create()
  if call('EXISTS', STATE, LOG, NAMES, TRACES, IMAGE, OFFSETS) == 0 then
    call('HSET', STATE, unpack(request))
  end
end

-- Takes a few entries at a time, so as to stop soon after the page is large enough.
function operations.read()
  local command, last = 'ZRANGEBYSCORE', '+inf'
  if request.backwards then command, last = 'ZREVRANGEBYSCORE', '-inf' end
  local page, bytes, position = {}, 0, request.after
  while #page < request.limit and bytes < request.bytes do
    local wanted = math.min(8, request.limit - #page)
    local entries = call(command, LOG, '(' .. position, last, 'LIMIT', 0, wanted)
    for _, entry in ipairs(entries) do
      table.insert(page, entry)
      bytes = bytes + #entry
    end
    if #entries < wanted then break end
    position = string.match(page[#page], '^%d+')
  end
  return { state(), page }
end

-- Gives the entries that have these names, and for each name the numbers that `commit` compares.
function operations.find()
  local answers, entries, taken = {}, {}, {}
  for i, name in ipairs(request) do
    local numbers = numbers_named(name)
    answers[i] = table.concat(numbers, ' ')
    for _, number in ipairs(numbers) do
      if not taken[number] then
        taken[number] = true
        table.insert(entries, call('ZRANGEBYSCORE', LOG, number, number)[1])
      end
    end
  end
  return { answers, entries }
end

-- The values are the traces that stand in for the erased lessons, then the appended records.
function operations.commit()
  for partition, move in pairs(request.moves) do
    if (call('HGET', OFFSETS, partition) or '') ~= move.from then return 'fenced' end
  end
  if generation() ~= request.generation then return 'stale' end
  for _, seen in ipairs(request.seen) do
    if table.concat(numbers_named(seen[1]), ' ') ~= seen[2] then return 'stale' end
  end
  local head, checkpoint = number_in_state('head'), number_in_state('checkpoint')

  local value = FIRST_VALUE
  for _, lesson in ipairs(request.erased) do
    call('ZREMRANGEBYSCORE', LOG, lesson.number, lesson.number)
    for _, name in ipairs(lesson.names) do call('ZREM', NAMES, name .. '\0' .. lesson.number) end
    if tonumber(lesson.number) > checkpoint then put(lesson.number, ARGV[value], true) end
    value = value + 1
  end
  for i, names in ipairs(request.appended) do
    local number = digits(head + i)
    put(number, ARGV[value], #names == 0)
    for _, name in ipairs(names) do call('ZADD', NAMES, 0, name .. '\0' .. number) end
    value = value + 1
  end
  if #request.appended > 0 then
    call('HSET', STATE, 'head', digits(head + #request.appended), 'updated', request.time)
  end
  for partition, move in pairs(request.moves) do call('HSET', OFFSETS, partition, move.to) end
  return state()
end

function operations.change_settings()
  if call('HGET', STATE, 'settings') ~= request.from then return false end
  call('HSET', STATE, 'settings', request.to)
  return true
end

-- A full Redis judges a script by its first write. Deleting first lets it still be backed up.
function operations.take_lease()
  if call('EXISTS', LEASE) == 1 then return false end
  drop_drafts()
  return call('SET', LEASE, request.holder, 'PX', request.ms)
end

function operations.renew_lease()
  return holds_lease() and call('PEXPIRE', LEASE, request.ms)
end

function operations.release_lease()
  if holds_lease() then
    drop_drafts()
    call('DEL', LEASE)
  end
end

function operations.draft()
  if not holds_lease() then return 'fenced' end
  local command = request.part == 'image' and 'RPUSH' or 'ZADD'
  call(command, DRAFTS[request.part], unpack(ARGV, FIRST_VALUE))
end

function operations.publish_checkpoint()
  if not holds_lease() then return 'fenced' end
  local behind = tonumber(request.number) < number_in_state('checkpoint')
  if behind or generation() ~= request.generation then
    drop_drafts()
    return false
  end
  call('HSET', STATE, unpack(request.state))
  adopt(DRAFTS.image, IMAGE)
  for _, number in ipairs(call('ZRANGEBYSCORE', TRACES, 0, request.number)) do
    call('ZREMRANGEBYSCORE', LOG, number, number)
  end
  call('ZREMRANGEBYSCORE', TRACES, 0, request.number)
  return state()
end

-- The offsets stay: a restore is meant to undo the feedback since its backup, not to replay it.
function operations.publish_all()
  if not holds_lease() then return 'fenced' end
  call('HSET', STATE, unpack(request.state))
  adopt(DRAFTS.log, LOG)
  adopt(DRAFTS.names, NAMES)
  adopt(DRAFTS.image, IMAGE)
  call('UNLINK', TRACES)
end

return operations[ARGV[1]]()
