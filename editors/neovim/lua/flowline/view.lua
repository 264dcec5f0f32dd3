--- A read-only buffer beside the editor, whose content the server gives and edits keep current.
local server = require('flowline.server')

local M = {}

--- Marks in this namespace are cleared before each drawing.
M.LABELS = vim.api.nvim_create_namespace('flowline.labels')

--- Changes that come closer together than this cause one refresh.
local REFRESH_MS = 50

---@class flowline.View
---@field name string
---@field filetype string
---@field command string
---@field arguments any[]
---@field draw fun(buffer: integer, result: any)

---@param buffer integer
---@param text string
function M.set_text(buffer, text)
  local lines = vim.split(text:gsub('\r?\n$', ''), '\r?\n')
  if not vim.deep_equal(lines, vim.api.nvim_buf_get_lines(buffer, 0, -1, false)) then
    vim.bo[buffer].modifiable = true
    vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
    vim.bo[buffer].modifiable = false
  end
end

--- The server is looked up by its root each time, so that a view outlives a restart.
---@param buffer integer
---@param root string?
---@param view flowline.View
local function refresh(buffer, root, view)
  local function show(result, why)
    if not vim.api.nvim_buf_is_valid(buffer) then
      return
    end
    vim.api.nvim_buf_clear_namespace(buffer, M.LABELS, 0, -1)
    if result then
      view.draw(buffer, result)
    else
      M.set_text(buffer, ('There is nothing to show: %s.'):format(why))
    end
  end
  local client = vim.iter(server.clients()):find(function(candidate)
    return candidate.root_dir == root
  end)
  if client then
    server.ask(client, view.command, view.arguments, show)
  else
    show(nil, 'the server is not running')
  end
end

---@param buffer integer
---@param update fun()
local function follow_edits(buffer, update)
  local group = vim.api.nvim_create_augroup('flowline.view.' .. buffer, {})
  local timer = assert(vim.uv.new_timer())
  local function soon()
    timer:start(REFRESH_MS, 0, vim.schedule_wrap(update))
  end
  vim.api.nvim_create_autocmd(
    { 'LspNotify', 'LspDetach', 'FocusGained' },
    { group = group, callback = soon }
  )
  vim.api.nvim_create_autocmd(
    'User',
    { group = group, pattern = 'FlowlineStatus', callback = soon }
  )
  -- `:edit` empties the buffer.
  vim.api.nvim_create_autocmd('BufReadCmd', { group = group, buffer = buffer, callback = soon })
  vim.api.nvim_create_autocmd('BufWipeout', {
    group = group,
    buffer = buffer,
    callback = function()
      timer:close()
      vim.api.nvim_del_augroup_by_id(group)
    end,
  })
end

--- Opens the view in a split, unless it is open, and leaves the cursor where it is.
---@param client vim.lsp.Client
---@param view flowline.View
function M.open(client, view)
  local name = 'flowline://' .. view.name
  local buffer = vim.iter(vim.api.nvim_list_bufs()):find(function(candidate)
    return vim.api.nvim_buf_get_name(candidate) == name
  end)
  if not buffer then
    buffer = vim.api.nvim_create_buf(false, true)
    vim.api.nvim_buf_set_name(buffer, name)
    vim.bo[buffer].bufhidden = 'wipe'
    vim.bo[buffer].modifiable = false
    vim.keymap.set('n', 'q', '<C-w>q', { buffer = buffer, desc = 'Close this view' })
    follow_edits(buffer, function()
      refresh(buffer, client.root_dir, view)
    end)
  end
  if vim.fn.bufwinid(buffer) == -1 then
    vim.api.nvim_open_win(buffer, false, { split = 'right' })
    vim.bo[buffer].filetype = view.filetype
  end
  refresh(buffer, client.root_dir, view)
end

return M
