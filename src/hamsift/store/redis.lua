-- Every operation of the Redis store, each one atomic. ARGV is the operation's name, its request
-- in JSON, and any binary values. Redis never rolls a script back, so all checks precede writes.

local STATE = KEYS[1] -- hash: the fields of State, with the format and the token
local LOG = KEYS[2] -- sorted set: "number:record", scored by number
local NAMES = KEYS[3] -- sorted set in byte order: "name\0number"
local TRACES = KEYS[4] -- sorted set: the numbers of the log's entries that a checkpoint drops
local MODEL = KEYS[5] -- list: the checkpoint, in compressed pieces
local POSITIONS = KEYS[6] -- hash: how far each Kafka partition has been applied
local LEASE = KEYS[7] -- string: who may write a checkpoint
local MISSED = KEYS[8] -- string: set for a while by a running process whose store has vanished
local DRAFTS = { log = KEYS[9], names = KEYS[10], model = KEYS[11] } -- the holder's work so far

local call = redis.call
local request = cjson.decode(ARGV[2])
local FIRST_VALUE = 3
local FORMAT = 2

local function digits(number)
  return string.format('%d', number)
end

local function field(name)
  return call('HGET', STATE, name) or ''
end

local function number_in_state(name)
  return tonumber(field(name)) or 0
end

-- Redis may lose its last writes in a crash or a failover, and would then give their numbers to
-- other entries. Either event changes its replication id, so that is part of the generation.
local replication
local function generation()
  replication = replication or call('INFO', 'replication')
  return field('generation') .. '-' .. string.match(replication, 'master_replid:(%x+)')
end

local function state()
  local own_generation = generation()
  local has_replica = string.find(replication, 'state=online') and 1 or 0
  return { call('HGETALL', STATE), own_generation, has_replica }
end

-- Each write says that the store has this format, after which an older hamsift leaves it alone.
local function set_state(...)
  call('HSET', STATE, 'format', FORMAT, ...)
end

local function is_writable()
  local format = number_in_state('format')
  return format > 0 and format <= FORMAT
end

local function numbers_named(name)
  local found = call('ZRANGEBYLEX', NAMES, '[' .. name .. '\0', '(' .. name .. '\1')
  for i, entry in ipairs(found) do
    found[i] = string.sub(entry, #name + 2)
  end
  return table.concat(found, ' ')
end

local function lessons_held()
  return call('ZCARD', LOG) - call('ZCARD', TRACES)
end

local function holds_lease()
  return call('GET', LEASE) == request.holder
end

local function drop_drafts()
  call('UNLINK', DRAFTS.log, DRAFTS.names, DRAFTS.model)
end

local function adopt(draft, key)
  call('UNLINK', key)
  if call('EXISTS', draft) == 1 then call('RENAME', draft, key) end
end

local function put(number, record, lasts)
  call('ZADD', LOG, number, number .. ':' .. record)
  if not lasts then call('ZADD', TRACES, number, number) end
end

local operations = { state = state }

function operations.create()
  if call('EXISTS', STATE, LOG, NAMES, TRACES, MODEL, POSITIONS) > 0 then return end
  if call('EXISTS', MISSED, DRAFTS.log, DRAFTS.model) > 0 then return 'awaited' end
  set_state(unpack(request))
end

-- The log

-- Takes a few entries at a time, so as to stop soon after the page is large enough.
function operations.read()
  local command, last = 'ZRANGEBYSCORE', '+inf'
  if request.backwards then command, last = 'ZREVRANGEBYSCORE', '-inf' end
  local page, bytes, position = {}, 0, request.after
  while #page < 2 * request.limit and bytes < request.bytes do
    local wanted = math.min(8, request.limit - #page / 2)
    local found = call(command, LOG, '(' .. position, last, 'WITHSCORES', 'LIMIT', 0, wanted)
    for _, entry_or_number in ipairs(found) do
      table.insert(page, entry_or_number)
      bytes = bytes + #entry_or_number
    end
    if #found < 2 * wanted then break end
    position = page[#page]
  end
  return { state(), page }
end

function operations.look_up()
  local answers = {}
  for i, name in ipairs(request) do answers[i] = numbers_named(name) end
  return { state(), answers }
end

-- Gives an entry, or nil, for each of the first numbers.
function operations.fetch()
  local page, bytes = {}, 0
  for i, number in ipairs(request.numbers) do
    page[i] = call('ZRANGEBYSCORE', LOG, number, number)[1] or false
    bytes = bytes + #(page[i] or '')
    if bytes > request.bytes then break end
  end
  return page
end

local function still_holds()
  if not is_writable() or generation() ~= request.generation then return false end
  if number_in_state('settings_number') ~= tonumber(request.settings_number) then return false end
  if field('head') == request.head then return true end
  for name, numbers in pairs(request.seen) do
    if numbers_named(name) ~= numbers then return false end
  end
  return true
end

-- The values are a stand-in, or nothing, for each erased lesson, and then the appended records.
function operations.commit()
  for name, move in pairs(request.moves) do
    if (call('HGET', POSITIONS, name) or '') ~= move.from then return 'fenced' end
  end
  if not still_holds() then return 'stale' end
  local head, checkpoint = number_in_state('head'), number_in_state('model_number')
  local lessons = number_in_state('lessons') + request.lessons_gained

  local value = FIRST_VALUE
  for _, lesson in ipairs(request.erased) do
    call('ZREMRANGEBYSCORE', LOG, lesson.number, lesson.number)
    call('ZREM', TRACES, lesson.number)
    for _, name in ipairs(lesson.names) do call('ZREM', NAMES, name .. '\0' .. lesson.number) end
    if ARGV[value] ~= '' and tonumber(lesson.number) > checkpoint then
      put(lesson.number, ARGV[value], false)
    end
    value = value + 1
  end
  for i, entry in ipairs(request.appended) do -- Only one that lasts has names.
    local number = digits(head + i)
    put(number, ARGV[value], entry.names ~= nil)
    for _, name in ipairs(entry.names or {}) do call('ZADD', NAMES, 0, name .. '\0' .. number) end
    value = value + 1
  end
  head = digits(head + #request.appended)
  if #request.appended > 0 then
    set_state('head', head, 'lessons', digits(lessons), 'updated', request.time)
  elseif request.awaits_replica then
    set_state('head', head) -- WAIT waits only for what its own connection wrote.
  end
  if request.settings ~= '' then set_state('settings', request.settings, 'settings_number', head) end
  for name, move in pairs(request.moves) do call('HSET', POSITIONS, name, move.to) end
  return state()
end

-- The index

function operations.missing()
  return number_in_state('lessons') - lessons_held()
end

function operations.reindex()
  if not is_writable() then return 'fenced' end
  for _, item in ipairs(request.removed) do call('ZREM', NAMES, item) end
  for _, item in ipairs(request.added) do call('ZADD', NAMES, 0, item) end
  set_state('head', field('head'))
end

function operations.recount()
  if not is_writable() then return 'fenced' end
  for _, number in ipairs(call('ZRANGE', TRACES, 0, -1)) do
    if call('ZCOUNT', LOG, number, number) == 0 then call('ZREM', TRACES, number) end
  end
  set_state('lessons', digits(lessons_held() + request.missing), 'indexed', 'true')
end

-- Large writes

function operations.take_lease()
  if call('EXISTS', LEASE) == 1 then return false end
  drop_drafts() -- A full Redis judges a script by its first write, and allows one that deletes.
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
  local command = request.part == 'model' and 'RPUSH' or 'ZADD'
  call(command, DRAFTS[request.part], unpack(ARGV, FIRST_VALUE))
end

function operations.publish_checkpoint()
  if not holds_lease() then return 'fenced' end
  local behind = tonumber(request.number) < number_in_state('model_number')
  local left = generation() ~= request.generation or field('model_build') ~= request.build
  if behind or left or not is_writable() then
    drop_drafts()
    return false
  end
  set_state(unpack(request.state))
  adopt(DRAFTS.model, MODEL)
  for _, number in ipairs(call('ZRANGEBYSCORE', TRACES, 0, request.number)) do
    call('ZREMRANGEBYSCORE', LOG, number, number)
  end
  call('ZREMRANGEBYSCORE', TRACES, 0, request.number)
  return state()
end

-- A position that is here stays: a restore undoes the feedback since its backup, on purpose.
function operations.publish_all()
  if not holds_lease() then return 'fenced' end
  local token = false
  if call('TYPE', STATE).ok == 'hash' then
    if number_in_state('head') > 0 and not request.overwrite then return false end
    token = call('HGET', STATE, 'token')
  end
  call('UNLINK', STATE, TRACES, MISSED)
  if call('TYPE', POSITIONS).ok ~= 'hash' then call('UNLINK', POSITIONS) end
  set_state('token', token or request.token, unpack(request.state))
  adopt(DRAFTS.log, LOG)
  adopt(DRAFTS.names, NAMES)
  adopt(DRAFTS.model, MODEL)
  for name, position in pairs(request.positions) do call('HSETNX', POSITIONS, name, position) end
  return true
end

return operations[ARGV[1]]()
