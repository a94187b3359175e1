-- What a user would do, in the file named by the first argument. `neovim.rs` checks what is saved.

local function await(what, condition)
  assert(vim.wait(60000, condition), 'gave up waiting for ' .. what)
end

vim.cmd.edit(vim.fn.fnameescape(arg[1]))
await('the error', function() return #vim.diagnostic.get(0) == 1 end)
local problem = vim.diagnostic.get(0)[1]
assert(problem.code == 'E0306' and problem.lnum == 2, vim.inspect(problem))

vim.api.nvim_win_set_cursor(0, { problem.lnum + 1, problem.col })
vim.lsp.buf.code_action({ context = { only = { 'quickfix' } }, apply = true })
await('the fix', function() return #vim.diagnostic.get(0) == 0 end)

vim.fn.search([[long \zsn]])
vim.lsp.buf.rename('count')
await('the new name', function() return vim.fn.getline(2):find('count') ~= nil end)

vim.lsp.buf.format({ timeout_ms = 60000 })
vim.cmd.write()
