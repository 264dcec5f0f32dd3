--- What the Neovim tests share: running a test, waiting, and acting as a user would.
local M = {}

local PATIENCE_MS = 30000

--- Polls until `probe` gives a value, and returns it.
function M.eventually(what, probe)
  local value
  local came = vim.wait(PATIENCE_MS, function()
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

--- Runs one test, and then discards its buffers and windows.
function M.test(name, body)
  local passed, why = xpcall(body, debug.traceback)
  io.stdout:write(passed and ('ok %s\n'):format(name) or ('FAILED %s\n%s\n'):format(name, why))
  vim.cmd('silent! %bwipeout!')
end

return M
