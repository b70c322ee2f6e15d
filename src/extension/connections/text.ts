import { localize } from '../shell/language.js';

export const text = localize({
  noDatabase: { en: 'No database', zh: '未连接数据库' },
  noDatabaseMeans: {
    en: 'Advice from schema files only. Nothing is run or timed.',
    zh: '仅根据表结构文件给出建议，不执行、不计时。',
  },
  restricted: { en: 'Restricted Mode', zh: '受限模式' },
  choose: { en: 'Choose the database that Shardwise measures on', zh: '选择 Shardwise 用于测量的数据库' },
  whichConnection: { en: 'Which connection?', zh: '选择连接' },
  noneYet: {
    en: 'There are no connections yet. Run "Shardwise: Add Connection".',
    zh: '还没有连接。请运行“Shardwise: 添加连接”。',
  },
  add: { en: 'Add a connection…', zh: '添加连接…' },
  inUse: { en: 'in use', zh: '使用中' },
  readOnly: { en: 'read-only', zh: '只读' },
  sandbox: { en: 'sandbox', zh: '沙箱' },
  invalid: {
    en: (name: string, field: string) => `The connection "${name}" has no valid ${field}. Edit it first.`,
    zh: (name: string, field: string) => `连接“${name}”的 ${field} 无效，请先修改。`,
  },
  newConnection: { en: 'New connection', zh: '新建连接' },
  urlPrompt: {
    en: 'Where is the database? The password, TLS and a socket come next.',
    zh: '数据库地址。密码、TLS 和套接字可在下一步设置。',
  },
  passwordFor: {
    en: (target: string) => `Password for ${target}`,
    zh: (target: string) => `${target} 的密码`,
  },
  passwordKept: {
    en: "Kept in VS Code's secret storage, never in settings. Leave empty for none.",
    zh: '保存在 VS Code 的机密存储中，不写入设置。没有密码请留空。',
  },
  save: { en: 'Test and save', zh: '测试并保存' },
  saveAnyway: { en: 'Save without testing', zh: '不测试，直接保存' },
  formHint: { en: 'Save, or choose a field to change', zh: '保存，或选择要修改的字段' },
  name: { en: 'Name', zh: '名称' },
  host: { en: 'Host', zh: '主机' },
  port: { en: 'Port', zh: '端口' },
  socket: { en: 'Socket', zh: '套接字' },
  user: { en: 'User', zh: '用户' },
  password: { en: 'Password', zh: '密码' },
  database: { en: 'Database', zh: '数据库' },
  tls: { en: 'TLS', zh: 'TLS' },
  tls_ca: { en: 'TLS certificate authority file', zh: 'TLS 证书颁发机构文件' },
  engine: { en: 'Engine', zh: '引擎' },
  detect: { en: 'Ask the server', zh: '自动识别' },
  nameTaken: { en: 'Give a name that no other connection has.', zh: '请输入一个未被使用的名称。' },
  badValue: { en: 'This value is not valid.', zh: '该值无效。' },
  testing: { en: (name: string) => `Connecting to ${name}`, zh: (name: string) => `正在连接 ${name}` },
  connected: {
    en: (name: string, server: string) => `Connected to ${name}: ${server}.`,
    zh: (name: string, server: string) => `已连接到 ${name}：${server}。`,
  },
  removeQuestion: {
    en: (name: string) => `Remove the connection "${name}"?`,
    zh: (name: string) => `删除连接“${name}”？`,
  },
  remove: { en: 'Remove', zh: '删除' },
  sandboxQuestion: {
    en: (name: string) => `Mark "${name}" as a sandbox? Never do this for production.`,
    zh: (name: string) => `将“${name}”标记为沙箱？切勿用于生产库。`,
  },
  markSandbox: { en: 'Mark as Sandbox', zh: '标记为沙箱' },
  consent: {
    en: (target: string) => `Let Shardwise run statements on ${target}?`,
    zh: (target: string) => `允许 Shardwise 在 ${target} 上执行语句？`,
  },
  readOnlyMeans: {
    en: 'It only reads, in read-only transactions. UPDATE and DELETE are measured as a SELECT.',
    zh: '仅在只读事务中读取。UPDATE 和 DELETE 会改用 SELECT 来测量。',
  },
  sandboxMeans: {
    en: 'On a sandbox it builds trial indexes and runs UPDATE, DELETE and INSERT for real. It then drops the indexes and rolls the changes back.',
    zh: '在沙箱上会创建试验索引，并真正执行 UPDATE、DELETE 和 INSERT，随后删除索引并回滚修改。',
  },
  loadMeans: {
    en: (seconds: number) =>
      `Your statement and its alternatives run several times, one at a time, for at most ${seconds} s of server time per statement. Cancel stops the query on the server.`,
    zh: (seconds: number) =>
      `您的语句及其候选写法会逐条执行多次，每条语句最多占用 ${seconds} 秒服务器时间。取消操作会终止服务器上的查询。`,
  },
  allow: { en: 'Allow', zh: '允许' },
});
