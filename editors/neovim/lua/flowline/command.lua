--- The :Flowline command.
local server = require('flowline.server')
local view = require('flowline.view')

local M = {}

local warn = server.warn

---@param action fun(client: vim.lsp.Client, rest: string)
---@return fun(rest: string)
local function with_server(action)
  return function(rest)
    local client = server.clients(0)[1] or server.clients()[1]
    if not client then
      return warn('no server is running; open a file of a project, or see :checkhealth flowline')
    end
    action(client, rest)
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

---@param client vim.lsp.Client
local function regenerate(client)
  require('flowline.writing').regenerate(client, {})
end

local SUBCOMMANDS = {
  duties = with_server(duties),
  fetch = with_server(fetch),
  overview = with_server(require('flowline.overview').open),
  preview = with_server(require('flowline.preview').choose),
  regenerate = with_server(regenerate),
  restart = server.restart,
  search = with_server(require('flowline.search').run),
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

---@param line string a subcommand, and then its words
function M.run(line)
  local name, rest = vim.trim(line):match('^(%S*)%s*(.*)$')
  local subcommand = SUBCOMMANDS[name]
  if not subcommand then
    return warn(('`%s` is not one of %s'):format(name, table.concat(M.complete(''), ', ')))
  end
  subcommand(rest)
end

return M
