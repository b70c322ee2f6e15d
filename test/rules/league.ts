/** What the shop lacks: foreign keys, a nullable unique key, a float and a view. */
export const LEAGUE = `
CREATE TABLE leagues (code VARCHAR(8) PRIMARY KEY);
CREATE TABLE teams (
  id INT PRIMARY KEY, name VARCHAR(20) NOT NULL, league_code VARCHAR(8) NOT NULL,
  FOREIGN KEY (league_code) REFERENCES leagues (code));
CREATE TABLE players (
  id INT PRIMARY KEY, team_id INT, licence INT UNIQUE, height DOUBLE,
  FOREIGN KEY (team_id) REFERENCES teams (id));
CREATE TABLE goals (
  id INT PRIMARY KEY, player_id INT NOT NULL, minute INT,
  FOREIGN KEY (player_id) REFERENCES players (id));
CREATE VIEW scorers AS SELECT player_id, COUNT(*) AS n FROM goals GROUP BY player_id`;
