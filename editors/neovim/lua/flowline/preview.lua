--- The composed preview: exactly the composed text, with a virtual line above each layer.
local server = require('flowline.server')
local view = require('flowline.view')

local M = {}

---@class flowline.Layer
---@field label string
---@field source string
---@field uri string
---@field line integer where it starts in the composed text, counted from one

---@class flowline.Composition
---@field root string
---@field label string
---@field text string
---@field notice string
---@field notes string[]
---@field layers flowline.Layer[]

---@param layers flowline.Layer[]
local function edit_layer_under_cursor(layers)
  local line = vim.fn.line('.')
  local layer = vim.iter(layers):rfind(function(candidate)
    return candidate.line <= line
  end)
  if layer then
    vim.cmd.wincmd('p')
    vim.lsp.util.show_document({ uri = layer.uri }, 'utf-8', { focus = true })
    vim.fn.cursor(line - layer.line + 1, 1)
  end
end

--- Keeps the preview's cursor on the line that is being edited in one of its layers.
---@param buffer integer
---@param layers flowline.Layer[]
local function follow_cursor(buffer, layers)
  local function follow()
    local layer = vim.iter(layers):find(function(candidate)
      return vim.uri_to_fname(candidate.uri) == vim.api.nvim_buf_get_name(0)
    end)
    for _, window in ipairs(layer and vim.fn.win_findbuf(buffer) or {}) do
      local last = vim.api.nvim_buf_line_count(buffer)
      vim.wo[window][0].cursorline = true
      vim.api.nvim_win_set_cursor(window, { math.min(layer.line + vim.fn.line('.') - 1, last), 0 })
    end
  end
  local group = vim.api.nvim_create_augroup('flowline.preview.' .. buffer, {})
  vim.api.nvim_create_autocmd(
    { 'CursorMoved', 'CursorMovedI' },
    { group = group, callback = follow }
  )
  vim.api.nvim_create_autocmd('BufWipeout', {
    group = group,
    buffer = buffer,
    callback = function()
      vim.api.nvim_del_augroup_by_id(group)
    end,
  })
  follow()
end

---@param buffer integer
---@param compositions flowline.Composition[]
local function draw(buffer, compositions)
  local composition = compositions[1]
  view.set_text(buffer, composition.text)
  local last = vim.api.nvim_buf_line_count(buffer)
  local function label(line, text)
    local options =
      { virt_lines = { { { '── ' .. text, 'LspCodeLens' } } }, virt_lines_above = line <= last }
    vim.api.nvim_buf_set_extmark(buffer, view.LABELS, math.min(line, last) - 1, 0, options)
  end
  for _, note in ipairs(composition.notes) do
    label(1, 'Note: ' .. note)
  end
  for _, layer in ipairs(composition.layers) do
    label(layer.line, ('%s · %s'):format(layer.label, layer.source))
  end
  if composition.notice ~= '' then
    local _, lines_before = composition.text:sub(1, -#composition.notice - 1):gsub('\n', '')
    label(lines_before + 1, 'suppressions · .beadloom/flow.yml')
  end
  follow_cursor(buffer, composition.layers)
  -- Virtual lines above the first line are hidden until the window is scrolled up to them.
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.api.nvim_win_call(window, function()
      if vim.fn.line('w0') == 1 then
        vim.fn.winrestview({ topfill = #composition.notes + 1 })
      end
    end)
  end
  vim.keymap.set('n', '<CR>', function()
    edit_layer_under_cursor(composition.layers)
  end, { buffer = buffer, desc = 'Edit the layer under the cursor' })
end

---@param client vim.lsp.Client
---@param root string
---@param label string
function M.open(client, root, label)
  view.open(client, {
    name = ('%s/%s'):format(root, label),
    filetype = 'markdown',
    command = 'flowline.composition',
    arguments = { root, label },
    draw = draw,
  })
end

--- Previews what the current file is a layer of, asking which if it reaches several artifacts.
---@param client vim.lsp.Client
function M.choose(client)
  local function open(composition)
    return composition and M.open(client, composition.root, composition.label)
  end
  local function label_of(composition)
    return composition.label
  end
  server.ask(client, 'flowline.composition', { vim.uri_from_bufnr(0) }, function(found, why)
    if not found or #found == 0 then
      local hint =
        'this file is no layer of an artifact; open one under .beadloom/flow, or a template'
      server.warn(why or hint)
    elseif #found == 1 then
      open(found[1])
    else
      vim.ui.select(found, { prompt = 'Which artifact?', format_item = label_of }, open)
    end
  end)
end

return M
