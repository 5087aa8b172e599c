import { withParameters } from '../../hosts/parameters.ts';
import installDocker from '../../remote/server/install-docker.sh';

export const installDockerScript = (user: string): string => withParameters(installDocker, { user });
