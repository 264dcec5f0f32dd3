--- What happens around a buffer that flowline serves, and the text for a status line.
local server = require('flowline.server')
local workspace = require('flowline.workspace')

local M = {}

---@param event vim.api.keyset.create_autocmd.callback_args
local function on_attach(event)
  local client = vim.lsp.get_client_by_id(event.data.client_id)
  if client and client.name == 'flowline' then
    workspace.adopt(client, event.buf)
  end
end

local function prepare_for_project()
  if vim.bo.buftype ~= '' or vim.bo.filetype == '' or not workspace.project_root(0) then
    return
  end
  -- Neovim itself only writes to its log when a server is not installed.
  local fault = server.fault()
  if fault then
    vim.notify_once(('flowline: %s. %s'):format(fault, server.REMEDY), vim.log.levels.WARN)
  end
  require('flowline.grammars').build()
end

local is_watching = false

--- Neovim reads the configuration again whenever it changes, and may first do so for an open file.
function M.watch_buffers()
  if is_watching then
    return
  end
  is_watching = true
  vim.schedule(prepare_for_project)
  local group = vim.api.nvim_create_augroup('flowline', {})
  vim.api.nvim_create_autocmd('LspAttach', { group = group, callback = on_attach })
  vim.api.nvim_create_autocmd('FileType', { group = group, callback = prepare_for_project })
end

--- A few words on the server of the current buffer, or none if it has no server.
---@return string
function M.status()
  local client = server.clients(0)[1]
  return client and server.describe(client) or ''
end

return M
