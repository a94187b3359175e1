// Starts `toyc lsp`. Everything else is the server's work.

const path = require('path');
const vscode = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

let client;

async function start() {
  const command = vscode.workspace.getConfiguration('toyc').get('path');
  client = new LanguageClient('toyc', 'toyc', { command, args: ['lsp', '--stdio'] }, {
    documentSelector: [{ language: 'toy' }, { language: 'kaleidoscope' }],
    initializationOptions: { hasGrammar: true },
    middleware: {
      executeCommand: (name, args, next) => (name === 'toyc.run' ? run(command, args[0]) : next(name, args)),
    },
  });
  await client.start().catch(() => {
    vscode.window.showErrorMessage(`Cannot start "${command}". Put toyc on PATH, or set toyc.path.`);
  });
}

// In a terminal, the program can read input and take as long as it likes. No shell sees the file's name.
async function run(command, uri) {
  const file = vscode.Uri.parse(uri).fsPath;
  await vscode.workspace.saveAll(false);
  const execution = new vscode.ProcessExecution(command, ['run', file], { cwd: path.dirname(file) });
  const task = new vscode.Task({ type: 'toyc' }, vscode.TaskScope.Workspace, path.basename(file), 'toyc', execution);
  task.presentationOptions = { focus: true, clear: true };
  await vscode.tasks.executeTask(task);
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

async function restart() {
  await stop();
  await start();
}

function showIr() {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return;
  const at = client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, editor.selection.active);
  return vscode.commands.executeCommand('toyc.showIr', at);
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.commands.registerCommand('toyc.showIrAtCursor', showIr),
    vscode.commands.registerCommand('toyc.restart', restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('toyc.path') && restart()),
  );
  return start();
};

exports.deactivate = stop;
