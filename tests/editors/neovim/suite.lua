-- Run by tests/editors/run, in the fixture's workspace.
local t = dofile(vim.env.CHECKOUT .. '/tests/editors/neovim/support.lua')

vim.opt.runtimepath:prepend(vim.env.CHECKOUT .. '/editors/neovim')
vim.lsp.enable('flowline')

t.test('a mistake is marked as it is typed, and cleared when it is undone', function()
  t.open('requirements/SR-0001.yml', 'care:SR-0001')
  t.type('$r9')
  local found = t.eventually('the mark', function()
    return t.diagnostic('dangling-link')
  end)
  t.equal(vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col), 'care:SR-0009')
  t.type('u')
  t.eventually('the mark to go', function()
    return not t.diagnostic('dangling-link')
  end)
end)

t.test('hovering a reference shows the borrowed item', function()
  t.open('requirements/SR-0001.yml', 'care:SR-0001')
  t.contains(t.hover(), 'erased within thirty days')
end)

t.test('a jump into a url source lands in a read-only buffer of the same server', function()
  local client = t.open('requirements/SR-0001.yml', 'care:SR-0001')
  t.type('$')
  t.contains(t.jump(), '/.cache/throughline/sources/')
  t.equal(vim.api.nvim_get_current_line(), 'uid: SR-0001')
  t.equal(t.attached().id, client.id)
  t.equal(#vim.lsp.get_clients(), 1)
  t.locked()
end)

t.test('a jump into the templates does too', function()
  local client = t.open('.beadloom/flow/roles/dev.md', 'changelog')
  t.equal(t.jump(), vim.env.FIXTURE .. '/templates/agentic_flow/commands/coordinator.md.txt')
  t.equal(t.attached().id, client.id)
  t.equal(vim.bo.filetype, 'markdown')
  t.locked()
end)

t.test('hovering a duty marker shows the duty', function()
  t.open('.beadloom/flow/roles/dev.md', 'changelog')
  t.contains(t.hover(), 'Send back a change that has no line')
  t.equal(vim.bo.modifiable, true)
end)

t.test('a UID in source code has a hover', function()
  t.open('src/erase.py', 'SR-0001')
  t.contains(t.hover(), 'Loans are forgotten')
end)

t.test('rewording an item marks the closed code that cites it, and the mark leads there', function()
  vim.fn.writefile({ '# tl: implements SR-0002' }, 'src/job.py')
  t.equal(vim.system({ 'flowline', 'citations', '--restamp', 'SR-0002' }):wait().code, 0)
  t.open('requirements/SR-0002.yml', 'week')
  t.type('cwmonth<Esc>')
  t.eventually('the mark', function()
    return vim.iter(vim.diagnostic.get()):find(function(found)
      return found.code == 'code-stale'
    end)
  end)
  vim.diagnostic.setqflist({ open = false, severity = vim.diagnostic.severity.WARN })
  vim.cmd('hide cfirst')
  t.contains(vim.api.nvim_buf_get_name(0), 'src/job.py')
  t.attached()
  t.contains(t.hover(), '~~week~~ **month**')
  os.remove('src/job.py')
end)

t.test('a completion finds an item by a word of its title', function()
  t.open('requirements/SR-0001.yml', 'care:SR-0001')
  t.complete('Creminders')
  t.equal(vim.api.nvim_get_current_line(), '- target: care:SR-0002')
end)

t.test('a completion finds an item by its clause number', function()
  for _, typed in ipairs({ 'care:V2.1.7', 'V2.1.7', '2.1.' }) do
    t.open('requirements/SR-0001.yml', 'care:SR-0001')
    t.complete('C' .. typed)
    t.equal(vim.api.nvim_get_current_line(), '- target: care:SR-0002')
    t.type('u')
  end
end)

t.test('a fix corrects a misspelt namespace', function()
  t.open('requirements/SR-0001.yml', 'care:SR-0001')
  t.type('xp')
  t.eventually('the mark', function()
    return t.diagnostic('namespace-unresolved')
  end)
  t.choosing('care', function()
    t.type('gra')
  end)
  t.eventually('the edit', function()
    return vim.api.nvim_get_current_line() == '- target: care:SR-0001'
  end)
end)

t.test('the preview labels its layers, follows the typing, and leads back to a layer', function()
  t.open('.beadloom/flow/roles/dev.md')
  vim.cmd('Flowline preview')
  local preview = t.view('Make one task work')
  t.contains(
    vim.inspect(vim.api.nvim_buf_get_extmarks(preview, -1, 0, -1, { details = true })),
    'roles/dev.md'
  )
  t.type('GoAsk before you guess.<Esc>')
  t.view('the change.\nAsk before you guess.')
  vim.api.nvim_set_current_win(vim.fn.bufwinid(preview))
  t.type('/Make one<CR><CR>')
  t.contains(vim.api.nvim_buf_get_name(0), 'templates/roles/core/dev.md.txt')
  t.contains(vim.api.nvim_get_current_line(), 'Make one task work')
end)

t.test('the preview follows the cursor, and comes back after :edit', function()
  t.open('.beadloom/flow/roles/dev.md', 'carries')
  vim.cmd('Flowline preview')
  local window = vim.fn.bufwinid(t.view('Make one task work'))
  local function marked()
    return vim.api.nvim_win_call(window, vim.api.nvim_get_current_line)
  end
  t.equal(marked(), vim.api.nvim_get_current_line())
  t.type('j')
  vim.cmd.doautocmd('CursorMoved')
  t.equal(marked(), vim.api.nvim_get_current_line())
  vim.api.nvim_win_call(window, vim.cmd.edit)
  t.view('Make one task work')
end)

t.test('the preview of a shared fragment asks which artifact to show', function()
  t.open('.beadloom/flow/roles/dev.md')
  t.open('../templates/roles/core/_landing.md.txt')
  t.choosing('test', function()
    vim.cmd('Flowline preview')
  end)
  t.view('Try it as a member would.')
end)

t.test("a fragment's lens opens the preview", function()
  t.open('.beadloom/flow/roles/review.md')
  t.run_lens('flowline.preview')
  t.view('# Reviewer')
end)

t.test("an item's lens lists what links to it", function()
  t.open('requirements/SR-0001.yml')
  t.run_lens('flowline.showReferences')
  t.contains(vim.fn.bufname(vim.fn.getqflist()[1].bufnr), 'SR-0002.yml')
end)

t.test(':Flowline duties shows the matrix and its limit', function()
  t.open('.beadloom/flow/roles/dev.md')
  vim.cmd('Flowline duties')
  t.contains(t.text(t.view('small-steps')), 'launch prompt')
end)

t.test(':Flowline regenerate offers to save, and the duties say what the disk lacks', function()
  local fragment, role = '.beadloom/flow/roles/review.md', '.claude/agents/review.md'
  local before = vim.fn.readfile(fragment)
  t.open(fragment)
  vim.cmd('Flowline regenerate')
  t.on_disk(role, 'carries=changelog')
  t.type('Go<lt>!-- beadloom:carries=kindness --><Esc>')
  vim.cmd('Flowline duties')
  t.view(role .. ' lacks kindness')
  t.choosing('Save', function()
    vim.cmd('Flowline regenerate')
  end)
  t.on_disk(role, 'carries=kindness')
  vim.fn.writefile(before, fragment)
  vim.fn.delete('.claude', 'rf')
  vim.fn.delete('.beadloom/flow-manifest.json')
end)

t.test('a created item opens, and is on the disk', function()
  t.open('requirements/SR-0001.yml', 'uid')
  t.choosing('Create `SR-0003`', function()
    t.type('gra')
  end)
  t.on_disk('requirements/SR-0003.yml', 'target: SR-0001')
  t.contains(vim.api.nvim_buf_get_name(0), 'SR-0003.yml')
  os.remove('requirements/SR-0003.yml')
end)

t.test(':Flowline overview lists the sources, and follows the throughline setting', function()
  local client = t.open('requirements/SR-0001.yml')
  local function set(release)
    local settings = { flowline = { throughline = release } }
    client:notify('workspace/didChangeConfiguration', { settings = settings })
  end
  vim.cmd('Flowline overview')
  t.contains(t.text(t.view('care:SR  ')), 'judged as throughline 4.2.0, because')
  set('5')
  t.view('judged as throughline 5 and later, because the `throughline` setting')
  set('')
  t.view('judged as throughline 4.2.0')
end)

t.test(':Flowline restart leaves one new server on every buffer', function()
  local old = t.open('requirements/SR-0001.yml', 'care:SR-0001')
  t.jump()
  t.attached()
  vim.cmd('Flowline restart')
  local new = t.attached()
  assert(new.id ~= old.id, 'the server is the same')
  t.equal({ #vim.lsp.get_clients(), new.root_dir }, { 1, old.root_dir })
  t.eventually('both buffers', function()
    return vim.tbl_count(new.attached_buffers) == 2
  end)
end)

t.test(':Flowline fetch tries a failed source again', function()
  local origin = vim.env.FIXTURE .. '/standard'
  t.open('requirements/SR-0001.yml')
  assert(vim.uv.fs_rename(origin, origin .. '.away'))
  vim.fn.delete(vim.fs.normalize('~/.cache/throughline'), 'rf')
  vim.cmd('Flowline restart')
  t.status('E1 W0, failed: care')
  assert(vim.uv.fs_rename(origin .. '.away', origin))
  vim.cmd('Flowline fetch')
  t.status('E0 W0')
end)

t.test(':Flowline completes its subcommands', function()
  t.equal(
    vim.fn.getcompletion('Flowline ', 'cmdline'),
    { 'duties', 'fetch', 'overview', 'preview', 'regenerate', 'restart', 'search' }
  )
end)

t.test('the grammars highlight a marker, a directive and its filter', function()
  t.open('.beadloom/flow/roles/dev.md')
  t.contains(t.captures('changelog'), 'flowline_marker:constant')
  t.open('docs/privacy.md')
  t.contains(t.captures('tl:count'), 'flowline_marker:keyword')
  t.contains(t.captures('=='), 'flowline_filter:operator')
  t.type('ggOText <lt>!-- beadloom:duty=inline roles=dev --> and *more*.<Esc>')
  t.contains(t.captures('dev'), 'flowline_marker:type')
  t.contains(t.captures('more'), 'markdown_inline:markup.italic')
end)

t.test('a filter that mentions `item` is highlighted as GQL', function()
  t.open('docs/privacy.md')
  t.type("ggO<lt>!-- tl:count item.title CONTAINS 'loan' --><CR><Esc>")
  t.contains(t.captures('CONTAINS'), 'flowline_gql:keyword.operator')
  t.contains(t.captures('=='), 'flowline_filter:operator')
end)

t.test(':checkhealth finds all well', function()
  t.open('requirements/SR-0001.yml')
  local report = t.health()
  t.contains(report, 'OK flowline 0.')
  t.contains(report, 'OK Serving ' .. vim.fn.getcwd())
  for _, language in ipairs({ 'flowline_marker', 'flowline_filter', 'flowline_gql' }) do
    t.contains(report, ('OK %s is loaded'):format(language))
  end
  t.equal({ report:match('ERROR.*'), (report:match('WARNING.*')) }, {})
end)

t.test('every tag of the help file can be looked up', function()
  local docs = vim.env.CHECKOUT .. '/editors/neovim/doc'
  vim.uv.fs_copyfile(docs .. '/flowline.txt', vim.env.HOME .. '/flowline.txt')
  vim.cmd.helptags(vim.env.HOME)
  t.equal(vim.fn.readfile(docs .. '/tags'), vim.fn.readfile(vim.env.HOME .. '/tags'))
  vim.cmd.help(':Flowline-preview')
  t.contains(vim.api.nvim_get_current_line(), ':Flowline preview')
end)

t.test('the root is the repository that holds a project, and never the home folder', function()
  local function root_of(path, ...)
    for _, folder in ipairs({ ... }) do
      vim.fn.mkdir(vim.fs.normalize(folder), 'p')
    end
    return require('flowline.workspace').project_root(vim.fn.bufadd(vim.fs.normalize(path)))
  end
  t.equal(root_of('~/notes/a.md', '~/.beads', '~/notes'), nil)
  t.equal(root_of('~/plain/a.md', '~/plain/.git'), nil)
  t.equal(
    root_of('~/mono/a.py', '~/mono/.git', '~/mono/team/.beadloom'),
    vim.fs.normalize('~/mono')
  )
end)

t.test('two lines of init.lua are the whole set-up, even for the first file', function()
  local init = vim.fs.normalize('~/init.lua')
  vim.fn.writefile({
    "vim.opt.runtimepath:append(vim.env.CHECKOUT .. '/editors/neovim')",
    "vim.lsp.enable('flowline')",
  }, init)
  local probe = [[lua
    local t = dofile(vim.env.CHECKOUT .. '/tests/editors/neovim/support.lua')
    io.write(t.attached().name, ' ', vim.fn.exists(':Flowline'), ' ', t.captures('tl:count'))
  ]]
  local command =
    { vim.v.progpath, '--headless', '-n', '-u', init, '--noplugin', 'docs/privacy.md' }
  vim.list_extend(command, { '-c', (probe:gsub('\n', ' ')), '-c', 'quitall!' })
  local outcome = vim.system(command, { env = { XDG_CACHE_HOME = init .. '.cache' } }):wait()
  t.contains(outcome.stdout, 'flowline 2 ')
  t.contains(outcome.stdout, 'flowline_marker:keyword')
end)

t.test('a path source outside the root stays with the server of its follower', function()
  local function write(path, lines)
    vim.fn.mkdir(vim.fs.dirname(vim.fs.normalize(path)), 'p')
    vim.fn.writefile(lines, vim.fs.normalize(path))
  end
  local head = '[project]\nformat_version = 6\n'
  local follows = '[[sources]]\nnamespace = "house"\npath = "../house"\nschema = true'
  write('~/house/throughline.toml', vim.split(head .. '[status]\nvalues = ["draft"]', '\n'))
  write('~/app/throughline.toml', vim.split(head .. follows, '\n'))
  write('~/app/int/.register.yml', { 'prefix: INT' })
  write('~/app/int/INT-1.yml', { 'uid: INT-1', 'type: intent', 'status: agreed' })
  local function has_bad_status(buffer)
    return vim.api.nvim_buf_call(buffer, function()
      return t.diagnostic('bad-status') ~= nil
    end)
  end

  local client = t.open('~/app/int/INT-1.yml')
  local item = vim.api.nvim_get_current_buf()
  t.eventually('the mark', function()
    return has_bad_status(item)
  end)
  t.equal(t.open('~/house/throughline.toml', 'draft').id, client.id)
  t.type('cwagreed<Esc>')
  t.eventually('the mark to go before the source is saved', function()
    return not has_bad_status(item)
  end)
end)

t.test('in a wide project, the trace lists every child of an intent', function()
  t.open('../wide/intents/INT-0003.yml', 'INT-0003')
  t.equal(#t.quickfix(vim.lsp.buf.incoming_calls), 311)
end)

t.test('in a wide project, a search finds words that only the texts have', function()
  t.open('../wide/intents/INT-0003.yml')
  local symbols = t.quickfix(function()
    vim.lsp.buf.workspace_symbol('screen reader')
  end)
  t.equal(#vim.fn.matchfuzzy(symbols, 'screen reader', { key = 'text' }), 28)
  t.open('../wide/intents/INT-0003.yml')
  local found = t.quickfix(function()
    vim.cmd('Flowline search screen reader')
  end)
  t.equal({ #found, found[1].module }, { 28, 'SR-0013' })
  t.contains(found[1].text, 'A screen reader announces')
  vim.cmd('cfirst')
  t.equal(vim.api.nvim_get_current_line(), 'uid: SR-0013')
end)

t.test('a lone composition gets a server', function()
  vim.fn.writefile({ 'composition:', '  intent: [' }, vim.fs.normalize('~/plan.yaml'))
  t.equal(t.open('~/plan.yaml').root_dir, nil)
end)

t.test('a missing binary is explained on opening a file, and by :checkhealth', function()
  local said
  vim.notify = function(message)
    said = message
  end
  vim.lsp.config('flowline', { cmd = { 'no-such-flowline', 'server' } })
  vim.cmd.edit('requirements/SR-0001.yml')
  t.contains(said, '`no-such-flowline` was not found. Run `cargo build --release`')
  t.contains(t.health(), 'ERROR `no-such-flowline` was not found')
end)

io.write('finished\n')
