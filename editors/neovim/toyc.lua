-- Toy and Kaleidoscope in Neovim 0.11 or later. Copy this file into ~/.config/nvim/plugin/.

vim.filetype.add({ extension = { toy = 'toy' } })
for _, extension in ipairs({ 'ks', 'kal', 'k', 'kl', 'kls' }) do
  vim.filetype.add({ extension = { [extension] = 'kaleidoscope' } })
end

-- A line's code, without a comment at its end.
local function code(line)
  return vim.trim((vim.fn.getline(line):gsub('//[^"]*$', '')))
end

local function is_label(text)
  return text:match('^case%f[%W]') or text:match('^default%s*:')
end

-- Whether the next line is a body with no braces.
local function lacks_body(text)
  local keyword = text:gsub('^}?%s*else%s+', ''):match('^(%a+)%s*%b()$')
  return keyword == 'if' or keyword == 'for' or keyword == 'while' or text:match('%f[%w]else$') ~= nil
end

-- Neovim's C indenting would take each line with no `;` to be unfinished.
function _G.toy_indent()
  local above = vim.fn.prevnonblank(vim.v.lnum - 1)
  local previous, current, levels = code(above), code(vim.v.lnum), 0
  if previous:match('[{(%[]$') or is_label(previous) or (lacks_body(previous) and not current:match('^{')) then
    levels = 1
  elseif not lacks_body(previous) then
    while above > 1 and lacks_body(code(above - 1)) do
      above = above - 1
    end
  end
  if current:match('^[})%]]') or is_label(current) then
    levels = levels - 1
  end
  return math.max(0, vim.fn.indent(above) + levels * vim.fn.shiftwidth())
end

-- The widths are those of `toyc fmt`. Only comments are wrapped, since a line break can end a statement.
local options = {
  toy = {
    commentstring = '// %s',
    comments = 's1:/*,mb:*,ex:*/,://',
    shiftwidth = 4,
    indentexpr = 'v:lua.toy_indent()',
    indentkeys = '0{,0},0),0],:,!^F,o,O',
  },
  kaleidoscope = { commentstring = '# %s', comments = ':#', shiftwidth = 2 },
}
local shared = { expandtab = true, softtabstop = -1, autoindent = true, textwidth = 120, formatoptions = 'croqlj' }

vim.api.nvim_create_autocmd('FileType', {
  group = vim.api.nvim_create_augroup('toyc', {}),
  pattern = vim.tbl_keys(options),
  callback = function(event)
    for name, value in pairs(vim.tbl_extend('error', shared, options[event.match])) do
      vim.bo[event.buf][name] = value
    end
  end,
})

-- In a terminal, the program can read input and take as long as it likes.
local function run(command, context)
  vim.api.nvim_buf_call(context.bufnr, vim.cmd.update)
  local path = vim.uri_to_fname(command.arguments[1])
  vim.cmd('botright new')
  vim.fn.jobstart({ 'toyc', 'run', path }, { term = true, cwd = vim.fs.dirname(path) })
end

vim.lsp.config('toyc', {
  cmd = { 'toyc', 'lsp' },
  filetypes = { 'toy', 'kaleidoscope' },
  root_markers = { '.git' },
  commands = { ['toyc.run'] = run },
})
vim.lsp.enable('toyc')
