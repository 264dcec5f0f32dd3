--- What the Neovim tests share: running a test, waiting, and acting as a user would.
local M = {}

local TIMEOUT_MS = 30000

--- Polls until `probe` gives a value, and returns it.
function M.eventually(what, probe)
  local value
  local came = vim.wait(TIMEOUT_MS, function()
    value = probe()
    return value and true or false
  end, 20)
  assert(came, 'timed out waiting for ' .. what)
  return value
end

function M.equal(actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(('expected %s, got %s'):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

function M.contains(text, part)
  if not text:find(part, 1, true) then
    error(('expected %q in:\n%s'):format(part, text), 2)
  end
end

function M.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), '\n')
end

function M.type(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'tx', false)
end

function M.attached()
  return M.eventually('the server to attach', function()
    return vim.lsp.get_clients({ name = 'flowline', bufnr = 0 })[1]
  end)
end

--- Opens a file with the cursor on the first occurrence of `at`.
function M.open(path, at)
  vim.cmd.edit(path)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(not at or vim.fn.search('\\V' .. at, 'c') > 0, 'the file lacks the text')
  return M.attached()
end

function M.diagnostic(code)
  return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic)
    return diagnostic.code == code
  end)
end

function M.hover()
  M.type('K')
  local window = M.eventually('a hover', function()
    return vim.b.lsp_floating_preview
  end)
  return M.text(vim.api.nvim_win_get_buf(window))
end

--- Goes to a definition in another file, and gives that file's path.
function M.jump()
  local origin = vim.api.nvim_get_current_buf()
  vim.lsp.buf.definition()
  M.eventually('the jump', function()
    return vim.api.nvim_get_current_buf() ~= origin
  end)
  return vim.api.nvim_buf_get_name(0)
end

function M.locked()
  M.eventually('the buffer to be locked', function()
    return vim.bo.readonly and not vim.bo.modifiable
  end)
end

function M.status(expected)
  M.eventually('the status ' .. expected, function()
    return require('flowline').status() == expected
  end)
end

--- Waits for one of the plugin's views to show some text, and gives its buffer.
function M.view(text)
  return M.eventually('a view with ' .. text, function()
    return vim.iter(vim.fn.tabpagebuflist()):find(function(buffer)
      return vim.startswith(vim.fn.bufname(buffer), 'flowline://')
        and M.text(buffer):find(text, 1, true)
    end)
  end)
end

--- Does something that opens a menu, and picks the first entry that holds `wanted`.
function M.choosing(wanted, act)
  local original, chosen = vim.ui.select, nil
  vim.ui.select = function(items, options, on_choice)
    chosen = vim.iter(items):find(function(item)
      return options.format_item(item):find(wanted, 1, true)
    end)
    on_choice(chosen)
  end
  act()
  M.eventually('a menu with ' .. wanted, function()
    return chosen
  end)
  vim.ui.select = original
end

--- Types keys that end in Insert mode, asks for completions there, and accepts the first.
function M.complete(keys)
  vim.keymap.set('i', '<Plug>(wait)', function()
    vim.wait(TIMEOUT_MS, function()
      return #vim.fn.complete_info({ 'items' }).items > 0
    end, 20)
  end)
  M.type(keys .. '<C-x><C-o><Plug>(wait)<C-y><Esc>')
end

--- Does something that fills the quickfix list, and gives the list.
function M.quickfix(act)
  vim.fn.setqflist({}, 'f')
  act()
  return M.eventually('a quickfix list', function()
    return #vim.fn.getqflist() > 0 and vim.fn.getqflist()
  end)
end

function M.on_disk(path, text)
  M.eventually(('%s in %s'):format(text, path), function()
    return vim.uv.fs_stat(path) and table.concat(vim.fn.readfile(path), '\n'):find(text, 1, true)
  end)
end

function M.run_lens(command)
  local client = M.attached()
  local params = { textDocument = vim.lsp.util.make_text_document_params() }
  local lens = M.eventually('a lens that runs ' .. command, function()
    local lenses = client:request_sync('textDocument/codeLens', params, TIMEOUT_MS).result
    return vim.iter(lenses or {}):find(function(candidate)
      return candidate.command.command == command
    end)
  end)
  client:exec_cmd(lens.command, { bufnr = 0 })
end

--- The tree-sitter captures on the first occurrence of some text, as "language:capture" words.
function M.captures(text)
  vim.treesitter.start()
  vim.treesitter.get_parser():parse(true)
  vim.fn.cursor(1, 1)
  local line, column = unpack(vim.fn.searchpos('\\C\\V' .. text, 'c'))
  local names = vim.tbl_map(function(found)
    return found.lang .. ':' .. found.capture
  end, vim.treesitter.get_captures_at_pos(0, line - 1, column - 1))
  return table.concat(names, ' ')
end

function M.health()
  vim.cmd.checkhealth('flowline')
  return M.eventually('the report', function()
    return M.text():find('Grammars') and M.text()
  end)
end

--- Runs one test, and then discards its buffers and windows.
function M.test(name, body)
  if not name:find(vim.env.ONLY or '', 1, true) then
    return
  end
  local passed, why = xpcall(body, debug.traceback)
  io.write(passed and ('ok %s\n'):format(name) or ('FAILED %s\n%s\n'):format(name, why))
  vim.cmd('silent! %bwipeout!')
end

return M
