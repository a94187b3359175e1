-- Types, comments and runs a program in the file named by the first argument. `neovim.rs` checks what is saved.

local function await(what, condition)
  assert(vim.wait(60000, condition, 50), 'gave up waiting for ' .. what)
end

local function type_keys(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'tx', false)
end

vim.cmd.edit('other.ks')
type_keys('idef f(x)<CR><Tab>x<Esc>gcc')
assert(vim.fn.getline(2) == '  # x', vim.fn.getline(2))

vim.cmd('edit! ' .. vim.fn.fnameescape(arg[1]))
assert(vim.bo.textwidth == 120 and not vim.bo.formatoptions:find('t'))
type_keys('iint main() {<CR>int n = 6<CR>if (n > 1)<CR>n *= 7<CR>switch (n) {<CR>case 42:<CR>printf(n)<CR>}<CR>n++<CR>}<Esc>kgcc')

local buffer = vim.api.nvim_get_current_buf()
await('the server', function() return #vim.lsp.get_clients({ bufnr = buffer }) == 1 end)
local client = vim.lsp.get_clients({ bufnr = buffer })[1]
local document = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
local lenses = client:request_sync('textDocument/codeLens', document, 60000, buffer).result
client:exec_cmd(lenses[1].command, { bufnr = buffer })
await('the output', function() return vim.bo.buftype == 'terminal' and vim.fn.getline(1) == '42' end)
