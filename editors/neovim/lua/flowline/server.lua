--- Finds the server's binary, talks to running servers, and restarts them.
local M = {}

M.CHECKOUT =
  vim.fs.normalize(vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h:h:h:h'))
M.REMEDY = ('Run `cargo build --release` in %s, or put flowline on the PATH.'):format(M.CHECKOUT)

local EXIT_TIMEOUT_MS = 2000

---@class flowline.Status
---@field state 'indexing'|'fetching'|'ready'
---@field errors integer
---@field warnings integer
---@field offline boolean
---@field trusted boolean
---@field failedSources string[]

---@type table<integer, flowline.Status> by client id
local statuses = {}

---@param message string?
function M.warn(message)
  vim.notify(('flowline: %s'):format(message), vim.log.levels.WARN)
end

--- The one on the PATH, or else the one that was built in this checkout.
---@return string
function M.binary()
  local built = vim.fn.exepath(vim.fs.joinpath(M.CHECKOUT, 'target/release/flowline'))
  return vim.fn.executable('flowline') == 0 and built ~= '' and built or 'flowline'
end

--- Why the configured command cannot be run, if it cannot.
---@return string?
function M.fault()
  local command = vim.lsp.config.flowline.cmd
  if type(command) == 'table' and vim.fn.executable(command[1]) == 0 then
    return ('`%s` was not found'):format(command[1])
  end
end

---@param buffer? integer
---@return vim.lsp.Client[]
function M.clients(buffer)
  return vim.lsp.get_clients({ name = 'flowline', bufnr = buffer })
end

--- Runs one of the server's commands. `on_answer` gets the result, or nil and the reason.
---@param client vim.lsp.Client
---@param command string
---@param arguments any[]
---@param on_answer fun(result: any, why: string?)
function M.ask(client, command, arguments, on_answer)
  local params = { command = command, arguments = arguments }
  local is_sent = client:request('workspace/executeCommand', params, function(failure, result)
    on_answer(result, failure and failure.message)
  end)
  if not is_sent then
    on_answer(nil, 'the server is not running')
  end
end

---@type lsp.Handler
function M.on_status(_, status, context)
  statuses[context.client_id] = status
  vim.api.nvim_exec_autocmds('User', { pattern = 'FlowlineStatus', modeline = false })
end

---@param client vim.lsp.Client
---@return flowline.Status?
function M.status(client)
  return statuses[client.id]
end

---@param client vim.lsp.Client
---@return string
function M.describe(client)
  local status = M.status(client)
  if not status or status.state ~= 'ready' then
    return status and status.state or 'starting'
  end
  local words = { ('E%d W%d'):format(status.errors, status.warnings) }
  if status.offline then
    table.insert(words, 'offline')
  end
  if #status.failedSources > 0 then
    table.insert(words, 'failed: ' .. table.concat(status.failedSources, ' '))
  end
  return table.concat(words, ', ')
end

--- Also brings back a server that has crashed.
function M.restart()
  local clients = M.clients()
  for _, client in ipairs(clients) do
    client:stop()
  end
  local function are_gone()
    return not vim.iter(clients):any(function(client)
      return vim.lsp.get_client_by_id(client.id) ~= nil
    end)
  end
  if not vim.wait(EXIT_TIMEOUT_MS, are_gone, 10) then
    for _, client in ipairs(clients) do
      client:stop(true)
    end
    vim.wait(EXIT_TIMEOUT_MS, are_gone, 10)
  end
  vim.lsp.enable('flowline')
  -- Before 0.11.2, enabling does not reach the buffers that are open already.
  if vim.fn.has('nvim-0.11.2') == 0 then
    vim.cmd.doautoall('nvim.lsp.enable FileType')
  end
end

return M
