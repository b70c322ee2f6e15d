import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';
import { currentLanguage } from './language.js';

/** The empty document of a page. It holds no data: everything that a page shows arrives as messages. */
export function pageHtml(webview: vscode.Webview, assets: vscode.Uri, name: string): string {
  const nonce = randomBytes(16).toString('base64');
  const asset = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, file)).toString();
  const policy = [
    "default-src 'none'",
    `style-src ${webview.cspSource} 'nonce-${nonce}'`,
    `font-src ${webview.cspSource}`,
    `script-src 'nonce-${nonce}'`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="${currentLanguage() === 'zh' ? 'zh-CN' : 'en'}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta property="csp-nonce" content="${nonce}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="stylesheet" href="${asset(`${name}.css`)}">
</head>
<body><div id="root"></div><script nonce="${nonce}" src="${asset(`${name}.js`)}"></script></body>
</html>`;
}
