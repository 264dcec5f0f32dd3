--- :checkhealth flowline
local M = {}

local health = vim.health
local VERSION_TIMEOUT_MS = 10000

local function check_binary()
  local server = require('flowline.server')
  local command, fault = vim.lsp.config.flowline.cmd, server.fault()
  if fault then
    return health.error(fault, server.REMEDY)
  elseif type(command) ~= 'table' then
    return health.info('The server is started by a function of yours.')
  end
  local path = vim.fn.exepath(command[1])
  local version = vim.system({ path, '--version' }):wait(VERSION_TIMEOUT_MS).stdout or ''
  if vim.startswith(version, 'flowline ') then
    health.ok(('%s at %s'):format(vim.trim(version), path))
  else
    health.error(path .. ' is not the flowline server', server.REMEDY)
  end
end

local function check_servers()
  local server = require('flowline.server')
  if vim.lsp.is_enabled and not vim.lsp.is_enabled('flowline') then
    health.warn('The server is not enabled.', "Add `vim.lsp.enable('flowline')` to your init.lua.")
  elseif #server.clients() == 0 then
    health.info('No server is running. One starts when you open a file of a project.')
  end
  for _, client in ipairs(server.clients()) do
    local status = server.status(client)
    local summary = ('Serving %s: %s'):format(
      client.root_dir or 'single files',
      server.describe(client)
    )
    if status and #status.failedSources > 0 then
      health.warn(
        summary,
        'The reason is marked in throughline.toml. `:Flowline fetch` tries again.'
      )
    else
      health.ok(summary)
    end
  end
end

local function check_grammars()
  local grammars = require('flowline.grammars')
  for _, language in ipairs(grammars.LANGUAGES) do
    local fault = grammars.faults[language]
    if fault then
      health.warn(
        ('%s: %s'):format(language, fault),
        'Only tree-sitter highlighting depends on it.'
      )
    elseif vim.treesitter.language.add(language) then
      health.ok(language .. ' is loaded')
    else
      health.info(language .. ' is built when you first open a file of a project')
    end
  end
end

function M.check()
  health.start('Server')
  if vim.fn.has('nvim-0.11') == 0 then
    return health.error('flowline needs Neovim 0.11 or later.')
  end
  check_binary()
  if vim.fn.executable('git') == 1 then
    health.ok('git at ' .. vim.fn.exepath('git'))
  else
    health.warn(
      'git was not found',
      'It fetches url sources, and gives the history to judge against.'
    )
  end
  check_servers()
  health.start('Grammars')
  check_grammars()
end

return M
