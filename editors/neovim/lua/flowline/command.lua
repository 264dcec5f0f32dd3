--- The :Flowline command.
local server = require('flowline.server')
local view = require('flowline.view')

local M = {}

---@param message string
local function warn(message)
  vim.notify('flowline: ' .. message, vim.log.levels.WARN)
end

---@param action fun(client: vim.lsp.Client)
---@return fun()
local function with_server(action)
  return function()
    local client = server.clients(0)[1] or server.clients()[1]
    if not client then
      return warn('no server is running; open a file of a project, or see :checkhealth flowline')
    end
    action(client)
  end
end

---@param client vim.lsp.Client
local function duties(client)
  view.open(client, {
    name = ('%s/duties'):format(client.root_dir or ''),
    filetype = 'text',
    command = 'flowline.duties',
    arguments = {},
    draw = function(buffer, reports)
      local texts = vim.tbl_map(function(report)
        return #reports > 1 and ('%s\n\n%s'):format(report.root, report.text) or report.text
      end, reports)
      local none = 'No agent flow was found. One starts with .beadloom/flow.yml.'
      view.set_text(buffer, #texts > 0 and table.concat(texts, '\n') or none)
    end,
  })
end

---@param client vim.lsp.Client
local function fetch(client)
  local status = server.status(client)
  if status and (status.offline or not status.trusted) then
    return warn(('nothing is fetched while %s'):format(status.offline and 'offline' or 'untrusted'))
  end
  server.ask(client, 'flowline.fetch', {}, function(_, why)
    return why and warn(why)
  end)
end

local SUBCOMMANDS = {
  duties = with_server(duties),
  fetch = with_server(fetch),
  overview = with_server(require('flowline.overview').open),
  preview = with_server(require('flowline.preview').choose),
  restart = server.restart,
}

---@param lead string
---@return string[]
function M.complete(lead)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, vim.tbl_keys(SUBCOMMANDS))
  table.sort(names)
  return names
end

---@param name string
function M.run(name)
  local subcommand = SUBCOMMANDS[vim.trim(name)]
  if not subcommand then
    return warn(('`%s` is not one of %s'):format(name, table.concat(M.complete(''), ', ')))
  end
  subcommand()
end

return M
