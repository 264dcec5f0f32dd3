--- :Flowline overview, which lists each project's sources and registers.
local view = require('flowline.view')

local M = {}

--- JSON's null arrives as `vim.NIL` or as nil, depending on Neovim's version.
---@param value any
---@return string?
local function optional(value)
  return type(value) == 'string' and value or nil
end

---@param items integer
---@return string
local function count(items)
  return items == 1 and '1 item' or items .. ' items'
end

---@param source table
---@return string
local function source_line(source)
  local state = source.state == 'ready' and count(source.items) or source.state
  state = state == 'failed' and 'failed, so not checked' or state
  local via = #source.via > 0 and ', via ' .. table.concat(source.via, ' > ') or ''
  return ('%s  %s (%s%s)'):format(source.name, source.location, state, via)
end

---@param register table
---@return string
local function register_line(register)
  local source = optional(register.source)
  local name = source and ('%s:%s'):format(source, register.prefix) or register.prefix
  return ('%s  %s (%s)'):format(name, register.title, count(register.items))
end

---@param refusal table
---@return string
local function refusal_line(refusal)
  return ('%s:%d: %s'):format(refusal.file, refusal.line, refusal.message)
end

---@param project table
---@return string
local function describe(project)
  local lines = { ('%s (%s)'):format(project.name, project.root), '  ' .. project.behaviourNote }
  local function section(heading, entries, to_line)
    if #entries > 0 then
      vim.list_extend(lines, { '', heading })
    end
    for _, entry in ipairs(entries) do
      table.insert(lines, '  ' .. to_line(entry))
    end
  end
  section('Sources', project.sources, source_line)
  section('Registers', project.registers, register_line)
  section('Could not be read', project.refusals, refusal_line)
  return table.concat(lines, '\n')
end

---@param client vim.lsp.Client
function M.open(client)
  view.open(client, {
    name = ('%s/overview'):format(client.root_dir or ''),
    filetype = 'text',
    command = 'flowline.overview',
    arguments = {},
    draw = function(buffer, overview)
      local texts = vim.tbl_map(describe, overview.projects)
      local none = 'No requirements project was found. One starts with a throughline.toml.'
      view.set_text(buffer, #texts > 0 and table.concat(texts, '\n\n') or none)
    end,
  })
end

return M
